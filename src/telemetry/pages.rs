//! What `--metrics-listen` serves: `/metrics`, `/livez` and `/readyz`.

use std::sync::{Arc, OnceLock};

use axum::{
    Router,
    http::{
        StatusCode,
        header::{CONNECTION, CONTENT_TYPE},
    },
    middleware::map_response,
    response::Response,
    routing::get,
};
use tokio::sync::watch;

use super::Metrics;
use crate::engine::Engine;

const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

/// They answer before there is an `engine`, since opening a store can take minutes if it has to be migrated.
pub fn pages(metrics: Arc<Metrics>, engine: Arc<OnceLock<Arc<Engine>>>, serving: watch::Receiver<bool>) -> Router {
    let ready = async move || match *serving.borrow() {
        true => (StatusCode::OK, "ok\n"),
        false => (StatusCode::SERVICE_UNAVAILABLE, "not ready: starting, shutting down, or the store is down\n"),
    };
    let render = async move || ([(CONTENT_TYPE, OPEN_METRICS)], metrics.render(engine.get().map(|engine| &**engine)));
    Router::new()
        .route("/metrics", get(render))
        .route("/livez", get("ok\n"))
        .route("/readyz", get(ready))
        // Each request has a connection of its own, so that any which lasts can be dropped.
        .layer(map_response(async |page: Response| ([(CONNECTION, "close")], page)))
}
