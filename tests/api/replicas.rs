//! Two servers on one PostgreSQL. These need `LAGCAST_TEST_POSTGRES` and `cargo test -- --include-ignored`.

use serde_json::json;

use crate::database::Database;
use crate::harness::{Server, WAIT, column, endless, eventually, wave};
use crate::series::values;

fn with_two_replicas(test: impl FnOnce(Server, Server)) {
    let database = Database::postgres();
    // Together, so that their migrations meet.
    let [first, second] = std::thread::scope(|scope| {
        [(); 2].map(|()| scope.spawn(|| database.serve())).map(|started| started.join().unwrap())
    });
    test(first, second);
}

fn running(server: &Server) -> bool {
    server.metric("lagcast_trainings_running") == Some(1.0)
}

#[test]
#[ignore = "needs LAGCAST_TEST_POSTGRES"]
fn what_one_replica_writes_the_next_request_to_the_other_sees() {
    with_two_replicas(|first, second| {
        first.put("/v1/series/wave", json!(wave(120))).json(201);
        let model = second.train(json!({"series": "wave", "lags": 3}));
        let agreed = || {
            let [a, b] = [&first, &second].map(|replica| replica.get(&format!("{model}/forecast")));
            assert_eq!((a.json(200), a.header("etag")), (b.json(200), b.header("etag")));
            let reply = a.json(200);
            [reply["version"].clone(), column(&reply["forecast"], "index").remove(0)]
        };
        assert_eq!(agreed(), [1, 121]);
        first.post("/v1/series/wave/points", "[55]").json(200);
        assert_eq!(agreed(), [1, 122]);
        second.put("/v1/series/wave", json!(wave(60))).json(200);
        first.call("POST", &format!("{model}/train"), &[WAIT], "").json(201);
        assert_eq!(agreed(), [2, 61]);

        assert_eq!(first.delete("/v1/series/wave?cascade=true").status, 204);
        second.get(&format!("{model}/forecast")).problem(404, "not_found");
        second.get("/v1/series/wave/points").problem(404, "not_found");
        assert_eq!(second.metric("lagcast_registry_entries"), Some(0.0));
    });
}

#[test]
#[ignore = "needs LAGCAST_TEST_POSTGRES"]
fn appends_that_race_through_two_replicas_are_all_kept() {
    with_two_replicas(|first, second| {
        first.put("/v1/series/log", "[0]").json(201);
        std::thread::scope(|scope| {
            for replica in [&first, &second] {
                scope.spawn(|| (0..100).for_each(|_| drop(replica.post("/v1/series/log/points", "[1]").json(200))));
            }
        });
        assert_eq!(values(&first, "log").as_array().unwrap().len(), 201);
        assert_eq!(values(&first, "log"), values(&second, "log"));
    });
}

#[test]
#[ignore = "needs LAGCAST_TEST_POSTGRES"]
fn a_dead_replicas_training_is_taken_over_and_a_cancel_reaches_it_from_afar() {
    with_two_replicas(|first, second| {
        first.put("/v1/series/wave", json!(wave(120))).json(201);
        first.post("/v1/models", endless("wave", "long")).json(202);
        let first_has_it = eventually("one claims it", || Some(running(&first)).filter(|&it| it || running(&second)));
        let (mut dead, heir) = if first_has_it { (first, second) } else { (second, first) };
        let progress = || heir.get("/v1/models/long").json(200)["progress"].as_f64();
        eventually("its progress shows from afar", || progress().filter(|&progress| progress > 0.0));
        dead.kill();
        eventually("the other takes over", || running(&heir).then_some(()));

        dead.restart();
        dead.post("/v1/models/long/cancel", "").json(200);
        eventually("the training stops", || (!running(&heir)).then_some(()));
    });
}
