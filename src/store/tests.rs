//! One suite for both databases. The PostgreSQL half needs `LAGCAST_TEST_POSTGRES`, the URL of a server on which it
//! may create databases, and `cargo test -- --include-ignored`.

use std::time::Duration;

use futures_util::future::join_all;
use sqlx::{AssertSqlSafe, Connection, Executor, PgConnection, query};

use super::database::new_id;
use super::*;
use crate::error::{Kind, Result};

const LEASE: Duration = Duration::from_secs(60);
const METHOD: u32 = 5;

macro_rules! on_both_databases {
    ($($test:ident),* $(,)?) => {
        mod sqlite {
            $(#[tokio::test]
            async fn $test() {
                let folder = tempfile::tempdir().unwrap();
                super::$test(&format!("sqlite://{}/test.db", folder.path().display())).await;
            })*
        }
        mod postgres {
            $(#[tokio::test]
            #[ignore = "needs LAGCAST_TEST_POSTGRES"]
            async fn $test() {
                super::on_new_postgres_database(super::$test).await;
            })*
        }
    };
}

on_both_databases!(
    a_snapshot_replaces_the_patches_before_it,
    of_two_appends_to_one_revision_only_one_commits,
    a_dropped_transaction_leaves_nothing,
    each_job_is_claimed_once_and_only_from_its_lane,
    a_worker_that_lost_its_lease_cannot_commit,
    a_job_that_keeps_being_interrupted_lets_others_pass,
    a_cancel_or_a_new_order_voids_the_running_attempt,
    retraining_waits_for_its_time_and_for_new_points,
    replicas_of_two_releases_settle_on_the_later_method,
    a_renewal_lets_orders_pass_and_is_moot_once_one_succeeds,
    only_an_outage_is_worth_trying_again,
    a_series_with_a_model_cannot_be_deleted,
    only_the_latest_forecasts_are_kept_and_they_go_with_their_model,
    a_receipt_is_written_once_and_expires,
    a_database_from_a_newer_release_is_refused,
);

async fn on_new_postgres_database(test: impl AsyncFnOnce(&str)) {
    let server = std::env::var("LAGCAST_TEST_POSTGRES").expect("LAGCAST_TEST_POSTGRES");
    let name = format!("lagcast_test_{}", new_id());
    let mut admin = PgConnection::connect(&server).await.unwrap();
    admin.execute(AssertSqlSafe(format!("CREATE DATABASE {name}"))).await.unwrap();
    test(&format!("{server}{}dbname={name}", if server.contains('?') { '&' } else { '?' })).await;
    admin.execute(AssertSqlSafe(format!("DROP DATABASE {name} WITH (FORCE)"))).await.unwrap();
}

async fn with_series(url: &str) -> (Store, Head) {
    let store = Store::open(url).await.unwrap();
    let mut transaction = store.begin().await.unwrap();
    let head = transaction
        .put_series("s", ("{}", false), &Encoded::whole(&"first".to_owned()).unwrap(), false)
        .await
        .unwrap()
        .unwrap();
    transaction.commit().await.unwrap();
    (store, head)
}

async fn append(store: &Store, head: Head, content: Encoded) -> Option<Head> {
    let mut transaction = store.begin().await.unwrap();
    let next = transaction.advance_series("s", head).await.unwrap()?;
    transaction.write_revision(next, "{}", &content).await.unwrap();
    transaction.commit().await.unwrap();
    Some(next)
}

async fn texts(store: &Store, owner: i64) -> Vec<String> {
    store.blobs(owner, 0..=i64::MAX).await.unwrap().iter().map(|blob| blob.encoded.read().unwrap()).collect()
}

fn order(lane: usize, retrain_ms: Option<i64>) -> TrainingOrder {
    TrainingOrder { options: "{}".to_owned(), lane, retrain_ms }
}

async fn create(store: &Store, name: &str, series: Head, order: TrainingOrder) -> i64 {
    let mut transaction = store.begin().await.unwrap();
    let id = transaction.create_model(Family::Model, (name, name), Some(series)).await.unwrap().unwrap();
    transaction.order_first(id, &order).await.unwrap();
    transaction.commit().await.unwrap();
    id
}

async fn order_again(store: &Store, id: i64) {
    let mut transaction = store.begin().await.unwrap();
    assert!(transaction.order_again(id, &order(0, None)).await.unwrap());
    transaction.commit().await.unwrap();
}

async fn finish(store: &Store, job: &Job, fitted: &str) -> Option<i64> {
    finish_by(store, job, fitted, METHOD).await
}

async fn finish_by(store: &Store, job: &Job, fitted: &str, method: u32) -> Option<i64> {
    let (options, fitted) = (fitted.to_owned(), Encoded::whole(&fitted.to_owned()).unwrap());
    let made = NewVersion { forecast: None, options, summary: "{}".to_owned(), fitted, method: Some(method), lane: 0 };
    store.finish_training(job.claim, &made).await.unwrap()
}

async fn claim(store: &Store) -> Job {
    store.claim(0, METHOD, LEASE).await.unwrap().expect("a job is queued")
}

async fn name_of(store: &Store, job: &Job) -> String {
    store.model_names(job.claim.subject).await.unwrap().unwrap().1
}

async fn a_snapshot_replaces_the_patches_before_it(url: &str) {
    let (store, head) = with_series(url).await;
    let before = store.tick();
    let head = append(&store, head, Encoded::patch(&"second".to_owned()).unwrap()).await.unwrap();
    assert_eq!(texts(&store, head.id).await, ["first", "second"]);
    assert!(!store.is_unchanged("s", before));
    assert_eq!(store.is_unchanged("s", store.tick()), !store.is_shared());

    let several_parts = "0123456789".repeat(70_000);
    append(&store, head, Encoded::whole(&several_parts).unwrap()).await.unwrap();
    assert!(texts(&store, head.id).await == [several_parts]);
}

async fn of_two_appends_to_one_revision_only_one_commits(url: &str) {
    let (store, head) = with_series(url).await;
    let heads = join_all(["a", "b"].map(|text| append(&store, head, Encoded::patch(&text.to_owned()).unwrap()))).await;
    assert_eq!(heads.into_iter().flatten().collect::<Vec<_>>(), [Head { revision: 2, ..head }]);
    assert_eq!(texts(&store, head.id).await.len(), 2);
}

async fn a_dropped_transaction_leaves_nothing(url: &str) {
    let (store, head) = with_series(url).await;
    assert!(store.begin().await.unwrap().delete_series("s").await.unwrap());
    assert!(append(&store, head, Encoded::patch(&"second".to_owned()).unwrap()).await.is_some());
    assert_eq!(texts(&store, head.id).await, ["first", "second"]);
}

async fn each_job_is_claimed_once_and_only_from_its_lane(url: &str) {
    let (store, head) = with_series(url).await;
    for number in 0..8 {
        create(&store, &format!("m{number}"), head, order(number % 2, None)).await;
    }
    let jobs = join_all((0..8).map(|_| store.claim(0, METHOD, LEASE))).await;
    let jobs: Vec<_> = jobs.into_iter().filter_map(Result::unwrap).collect();
    let mut names = join_all(jobs.iter().map(|job| name_of(&store, job))).await;
    names.sort();
    assert_eq!(names, ["m0", "m2", "m4", "m6"]);
    assert_eq!(store.queue_lengths().await.unwrap(), [(1, 4)]);
}

async fn a_worker_that_lost_its_lease_cannot_commit(url: &str) {
    let (store, head) = with_series(url).await;
    let id = create(&store, "m", head, order(0, None)).await;
    let slow = claim(&store).await;
    assert_eq!(store.reclaim(Duration::ZERO).await.unwrap(), 0);
    assert_eq!(store.reclaim(LEASE).await.unwrap(), 1);
    let heir = claim(&store).await;
    assert_eq!(heir.interruptions, 1);

    assert!(!store.extend_lease(slow.claim, LEASE, "{}").await.unwrap());
    assert_eq!(finish(&store, &slow, "slow").await, None);
    assert_eq!(finish(&store, &heir, "heir").await, Some(1));
    assert_eq!(finish(&store, &heir, "twice").await, None);
    assert_eq!(texts(&store, id).await, ["heir"]);
    for (only, count) in [(None, 1), (Some("m"), 1), (Some("M"), 0)] {
        assert_eq!(store.served_models(only).await.unwrap().len(), count);
    }
}

async fn a_job_that_keeps_being_interrupted_lets_others_pass(url: &str) {
    let (store, head) = with_series(url).await;
    create(&store, "deadly", head, order(0, None)).await;
    for _ in 0..4 {
        claim(&store).await;
        store.reclaim(LEASE).await.unwrap();
    }
    create(&store, "later", head, order(0, None)).await;
    assert_eq!(name_of(&store, &claim(&store).await).await, "later");
    assert_eq!(store.queue_lengths().await.unwrap(), [(0, 1)]);
}

async fn a_cancel_or_a_new_order_voids_the_running_attempt(url: &str) {
    let (store, head) = with_series(url).await;
    let id = create(&store, "m", head, order(0, None)).await;
    let replaced = claim(&store).await;
    order_again(&store, id).await;
    assert_eq!(finish(&store, &replaced, "replaced").await, None);

    let canceled = claim(&store).await;
    store.cancel(JobKind::Training, id).await.unwrap();
    assert_eq!(finish(&store, &canceled, "canceled").await, None);
    let row = store.model(Family::Model, "m").await.unwrap().unwrap();
    assert_eq!((row.training.status, row.version), (JobStatus::Canceled, None));
}

async fn retraining_waits_for_its_time_and_for_new_points(url: &str) {
    let (store, head) = with_series(url).await;
    for (name, every) in [("due", Some(0)), ("later", Some(3_600_000)), ("never", None)] {
        create(&store, name, head, order(0, every)).await;
        finish(&store, &claim(&store).await, "first").await;
    }
    assert_eq!(store.queue_retrains(METHOD).await.unwrap(), 0);
    append(&store, head, Encoded::patch(&"second".to_owned()).unwrap()).await;
    assert_eq!(store.queue_retrains(METHOD).await.unwrap(), 1);

    let job = claim(&store).await;
    assert_eq!((name_of(&store, &job).await.as_str(), finish(&store, &job, "again").await), ("due", Some(2)));
    assert_eq!(texts(&store, job.claim.subject).await, ["again"]);
    assert_eq!(store.queue_retrains(METHOD).await.unwrap(), 0);
}

async fn replicas_of_two_releases_settle_on_the_later_method(url: &str) {
    let (store, mut head) = with_series(url).await;
    create(&store, "m", head, order(0, Some(0))).await;
    let mut trainers = Vec::new();
    for round in 0..8 {
        if round == 4 {
            head = append(&store, head, Encoded::patch(&"second".to_owned()).unwrap()).await.unwrap();
        }
        for method in [METHOD, METHOD + 1] {
            if let Some(job) = store.claim(0, method, LEASE).await.unwrap() {
                finish_by(&store, &job, "made", method).await.unwrap();
                trainers.push((job.claim.kind, method));
            }
            store.queue_retrains(method).await.unwrap();
            store.queue_renewals(method).await.unwrap();
        }
    }
    let (training, renewal) = (JobKind::Training, JobKind::Renewal);
    assert_eq!(trainers, [(training, METHOD), (renewal, METHOD + 1), (training, METHOD + 1)]);
}

async fn a_renewal_lets_orders_pass_and_is_moot_once_one_succeeds(url: &str) {
    let (store, head) = with_series(url).await;
    let id = create(&store, "m", head, order(0, None)).await;
    finish_by(&store, &claim(&store).await, "old", METHOD - 1).await;
    order_again(&store, id).await;
    assert_eq!(store.queue_renewals(METHOD).await.unwrap(), 0);
    store.cancel(JobKind::Training, id).await.unwrap();
    assert_eq!(store.queue_renewals(METHOD).await.unwrap(), 1);
    assert_eq!(store.begin().await.unwrap().waiting_orders().await.unwrap(), 0);

    order_again(&store, id).await;
    let (ordered, renewal) = (claim(&store).await, claim(&store).await);
    assert_eq!((renewal.claim.kind, renewal.input.as_deref()), (JobKind::Renewal, Some("old")));
    assert_eq!(finish(&store, &ordered, "ordered").await, Some(2));
    assert_eq!(finish(&store, &renewal, "renewed").await, None);
    assert_eq!(texts(&store, id).await, ["ordered"]);
}

async fn only_an_outage_is_worth_trying_again(url: &str) {
    let (store, _) = with_series(url).await;
    for fault in ["DELETE FROM nowhere", "UPDATE series SET name = NULL", "INSERT INTO series SELECT * FROM series"] {
        assert_eq!(store.change(query(fault)).await.unwrap_err().kind, Kind::Internal, "{fault}");
    }
    let mut transaction = store.begin().await.unwrap();
    let read_only = if store.is_shared() { "SET TRANSACTION READ ONLY" } else { "PRAGMA query_only = ON" };
    transaction.execute(query(read_only)).await.unwrap();
    assert_eq!(transaction.delete_series("s").await.unwrap_err().kind, Kind::Unavailable);
}

async fn a_series_with_a_model_cannot_be_deleted(url: &str) {
    let (store, head) = with_series(url).await;
    let id = create(&store, "m", head, order(0, None)).await;
    finish(&store, &claim(&store).await, "fitted").await;
    assert_eq!(store.begin().await.unwrap().delete_series("s").await.unwrap_err().kind, Kind::Conflict);

    let mut transaction = store.begin().await.unwrap();
    assert_eq!(transaction.delete_model(Family::Model, "m").await.unwrap(), Some(id));
    assert!(transaction.delete_series("s").await.unwrap());
    transaction.commit().await.unwrap();
    assert!(texts(&store, id).await.is_empty() && texts(&store, head.id).await.is_empty());
}

async fn only_the_latest_forecasts_are_kept_and_they_go_with_their_model(url: &str) {
    let (store, head) = with_series(url).await;
    let id = create(&store, "m", head, order(0, None)).await;
    let mut owners = Vec::new();
    for version in 1..=14 {
        let mut transaction = store.begin().await.unwrap();
        let rows = Encoded::whole(&format!("rows {version}")).unwrap();
        transaction.keep_forecast(id, version, &(rows, -version)).await.unwrap();
        transaction.commit().await.unwrap();
        owners.push(store.kept_forecasts("m", version).await.unwrap().last().unwrap().id);
    }
    let kept: Vec<_> =
        store.kept_forecasts("m", 4).await.unwrap().iter().map(|kept| (kept.version, kept.reach)).collect();
    assert_eq!(kept, [(3, -3), (4, -4)]);
    assert!(texts(&store, owners[1]).await.is_empty() && texts(&store, owners[2]).await.len() == 1);

    let mut transaction = store.begin().await.unwrap();
    transaction.delete_model(Family::Model, "m").await.unwrap();
    transaction.commit().await.unwrap();
    assert!(texts(&store, owners[13]).await.is_empty());
    assert_eq!(store.change(query("DELETE FROM forecasts")).await.unwrap(), 0);
}

async fn a_receipt_is_written_once_and_expires(url: &str) {
    let store = Store::open(url).await.unwrap();
    let ticket = Ticket { key: "k".to_owned(), fingerprint: -7 };
    let mut transaction = store.begin().await.unwrap();
    transaction.write_receipt(&ticket, "first").await.unwrap();
    transaction.commit().await.unwrap();
    assert!(store.begin().await.unwrap().write_receipt(&ticket, "second").await.is_err());

    assert_eq!(store.forget_receipts(LEASE).await.unwrap(), 0);
    assert_eq!(store.receipt("k").await.unwrap(), Some((-7, "first".to_owned())));
    assert_eq!(store.forget_receipts(Duration::ZERO).await.unwrap(), 1);
}

async fn a_database_from_a_newer_release_is_refused(url: &str) {
    let (store, _) = with_series(url).await;
    store.change(query("UPDATE _sqlx_migrations SET version = 9999 WHERE version = 1")).await.unwrap();
    store.close().await;
    drop(store);
    let refusal = Store::open(url).await.err().expect("a refusal");
    assert!(refusal.detail.contains("9999") && refusal.detail.contains("newer release"), "{refusal}");
}

#[tokio::test]
async fn a_second_process_cannot_open_an_sqlite_file() {
    let folder = tempfile::tempdir().unwrap();
    let url = format!("sqlite://{}/my data.db", folder.path().display());
    let _owner = Store::open(&url).await.unwrap();
    assert!(Store::open(&url).await.err().expect("a refusal").detail.contains("another lagcast"));
}

#[tokio::test]
async fn no_write_is_acknowledged_to_a_deleted_file() {
    let folder = tempfile::tempdir().unwrap();
    let store = Store::open(&format!("sqlite://{}/test.db", folder.path().display())).await.unwrap();
    folder.close().unwrap();
    assert_eq!(store.begin().await.err().expect("a refusal").kind, Kind::Unavailable);
}

#[tokio::test]
async fn writes_resume_once_a_full_database_has_room() {
    let folder = tempfile::tempdir().unwrap();
    let (store, head) = with_series(&format!("sqlite://{}/test.db", folder.path().display())).await;
    store.change(query("PRAGMA max_page_count = 100")).await.unwrap();
    let too_large = Encoded::whole(&"x".repeat(1 << 20)).unwrap();
    let refusal = store.begin().await.unwrap().put_series("s", ("{}", false), &too_large, true).await.unwrap_err();
    assert_eq!(refusal.kind, Kind::Unavailable);
    append(&store, head, Encoded::patch(&"second".to_owned()).unwrap()).await.unwrap();
    assert_eq!(texts(&store, head.id).await, ["first", "second"]);
}
