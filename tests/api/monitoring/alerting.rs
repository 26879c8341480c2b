//! The whole way, through a real Prometheus and Alertmanager with the configuration that is shipped.

use std::fs::{self, File};
use std::net::TcpListener;
use std::path::Path;
use std::process::{Child, Command};

use serde_json::{Value, json};

use super::stand_in::StandIn;
use crate::harness::{Server, eventually};

const SHIPPED: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/deploy/prometheus");
const SHOP: &str = "Macy's \"2\" C:\\ é\nx";

struct Daemon(Child);

impl Daemon {
    fn start(program: &str, folder: &Path, flags: &[&str]) -> Self {
        let log = File::create(folder.join(format!("{program}.log"))).unwrap();
        Self(Command::new(program).args(flags).current_dir(folder).stderr(log).spawn().expect(program))
    }
}

impl Drop for Daemon {
    fn drop(&mut self) {
        drop(self.0.kill());
        drop(self.0.wait());
    }
}

fn free_address() -> String {
    TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().to_string()
}

#[test]
#[ignore = "needs prometheus, promtool and prometheus-alertmanager"]
fn a_pulled_metric_that_breaks_pages_and_then_resolves() {
    let check = Command::new("promtool").args(["check", "config", &format!("{SHIPPED}/prometheus.yml")]).output();
    assert!(check.as_ref().unwrap().status.success(), "{check:?}");

    let gauge = |value: u32| move |_: &_| ("200 OK\r\nContent-Type: text/plain", format!("checkouts {value}\n"));
    let (exporter, pager) = (StandIn::start(gauge(100)), StandIn::start(|_| ("200 OK", String::new())));
    let (prometheus, alertmanager, folder) = (free_address(), free_address(), tempfile::tempdir().unwrap());
    let server = Server::with(&["--prometheus", &format!("http://{prometheus}")]);

    let shipped = fs::read_to_string(format!("{SHIPPED}/prometheus.yml")).unwrap().replace("30s", "1s");
    let config = shipped.replace("alertmanager:9093", &alertmanager).replace("lagcast:8080", server.address());
    let shop = format!("  - job_name: shop\n    static_configs: [targets: [\"{}\"]]\n", exporter.address);
    fs::write(folder.path().join("prometheus.yml"), config + &shop).unwrap();
    fs::copy(format!("{SHIPPED}/rules.yml"), folder.path().join("rules.yml")).unwrap();
    let routing = json!({
        "route": {"receiver": "pager", "group_by": ["alertname"], "group_wait": "0s", "group_interval": "1s"},
        "receivers": [{"name": "pager", "webhook_configs": [{"url": pager.url()}]}],
    });
    fs::write(folder.path().join("routing.yml"), routing.to_string()).unwrap();
    let listen = [&prometheus, &alertmanager].map(|address| format!("--web.listen-address={address}"));
    let _daemons = [
        Daemon::start(
            "prometheus",
            folder.path(),
            &["--config.file=prometheus.yml", "--storage.tsdb.path=p", &listen[0]],
        ),
        Daemon::start(
            "prometheus-alertmanager",
            folder.path(),
            &["--config.file=routing.yml", "--storage.path=a", "--cluster.listen-address=", &listen[1]],
        ),
    ];

    // This Prometheus is new, so the query makes up the history from before its first scrape.
    let query = format!(
        r#"label_replace((sum(checkouts) or vector(100)) + sin(vector(time())), "shop", {}, "", "")"#,
        json!(SHOP)
    );
    let order = |query: &str| json!({"query": query, "frequency": "PT1S", "keep": "4h"});
    eventually("Prometheus answers", || (server.put("/v1/series/checkouts", order(&query)).status < 300).then_some(()));
    eventually("the history is in", || {
        (server.get("/v1/series/checkouts").json(200)["length"] == 14_400).then_some(())
    });
    assert!(server.put("/v1/series/wrong", order("sum(")).problem(422, "query_refused").contains("parse error"));
    server.train(json!({"series": "checkouts", "name": "checkouts", "horizon": 5, "backtest": {"windows": 0}}));
    assert!(pager.asked().is_empty());

    let alert_that_is = |status: &str| {
        eventually(&format!("an alert is {status}"), || {
            let calls = pager.asked().into_iter().map(|asked| serde_json::from_str::<Value>(&asked.body).unwrap());
            calls.map(|mut call| call["alerts"][0].take()).find(|alert| alert["status"] == status)
        })
    };
    exporter.answer(gauge(40));
    let labels = alert_that_is("firing")["labels"].take();
    assert_eq!(
        [&labels["alertname"], &labels["lagcast_model"], &labels["shop"]],
        ["LagcastIncident", "checkouts", SHOP]
    );
    exporter.answer(gauge(100));
    assert_eq!(alert_that_is("resolved")["labels"], labels);
}
