use serde_json::{Value, json};

use crate::harness::{Server, WAIT, column};

pub fn xor() -> Value {
    let row =
        |n: u32| json!({"x": n & 1, "y": n >> 1 & 1, "is": if (n ^ n >> 1) & 1 == 0 { "same" } else { "differ" }});
    json!({"name": "xor", "rows": (0..40).map(row).collect::<Vec<_>>(), "target": "is", "hidden": [4]})
}

#[test]
fn a_network_is_trained_kept_retrained_on_its_table_and_deleted() {
    let mut server = Server::start();
    let created = server.call("POST", "/v1/networks", &[WAIT], xor());
    assert_eq!((created.header("location"), &created.json(201)["status"]), ("/v1/networks/xor", &json!("ready")));
    server.post("/v1/networks", xor()).problem(409, "name_in_use");
    server.get("/v1/models/xor").problem(404, "not_found");

    server.restart();
    let predict = || server.post("/v1/networks/xor/predict", "x,y\n0,0\n0,1\n1,0\n1,1\n");
    assert_eq!(column(&predict().json(200)["predictions"], "value"), ["same", "differ", "differ", "same"]);
    let weights = server.get("/v1/networks/xor/weights").json(200);
    server.call("POST", "/v1/networks/xor/train", &[WAIT], json!({"hidden": [6]})).json(201);
    assert_eq!(predict().json(200)["version"], 2);
    assert_ne!(server.get("/v1/networks/xor/weights").json(200), weights);

    assert_eq!(column(&server.get("/v1/networks").json(200)["networks"], "name"), ["xor"]);
    assert_eq!(server.delete("/v1/networks/xor").status, 204);
    predict().problem(404, "not_found");
}

#[test]
fn a_wrong_target_is_refused_before_anything_is_stored() {
    let server = Server::start();
    let problem = server.post("/v1/networks?target=price", "x,y\n1,2\n2,4\n3,6\n").json(422);
    assert!(problem["detail"].as_str().unwrap().contains("price"), "{problem}");
    assert_eq!(server.get("/v1/networks").json(200)["networks"], json!([]));
}
