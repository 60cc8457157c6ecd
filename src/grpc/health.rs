//! `grpc.health.v1.Health`. tonic's own refuses to watch a service that it does not know, which `health.proto` forbids.

use futures_util::stream::{self, BoxStream, StreamExt};
use tokio::sync::watch;
use tonic::{Request, Response, Status};
use tonic_health::pb::{HealthCheckRequest, HealthCheckResponse, health_check_response::ServingStatus, health_server};

use super::SERVICE_NAME;

/// It follows whether the engine is serving. Its watches end when the sender of that is dropped.
pub struct Health(pub watch::Receiver<bool>);

fn is_known(request: &Request<HealthCheckRequest>) -> bool {
    ["", SERVICE_NAME].contains(&&*request.get_ref().service)
}

fn reply(status: ServingStatus) -> HealthCheckResponse {
    HealthCheckResponse { status: status.into() }
}

fn status_of(serving: bool) -> ServingStatus {
    if serving { ServingStatus::Serving } else { ServingStatus::NotServing }
}

#[tonic::async_trait]
impl health_server::Health for Health {
    type WatchStream = BoxStream<'static, Result<HealthCheckResponse, Status>>;

    async fn check(&self, request: Request<HealthCheckRequest>) -> Result<Response<HealthCheckResponse>, Status> {
        if !is_known(&request) {
            return Err(Status::not_found(format!("the only services are \"\" and {SERVICE_NAME:?}")));
        }
        Ok(Response::new(reply(status_of(*self.0.borrow()))))
    }

    async fn watch(&self, request: Request<HealthCheckRequest>) -> Result<Response<Self::WatchStream>, Status> {
        let known = is_known(&request);
        let status = move |serving: bool| if known { status_of(serving) } else { ServingStatus::ServiceUnknown };
        let changes = stream::unfold((self.0.clone(), None), move |(mut serving, sent)| async move {
            let next = status(*serving.wait_for(|&serving| Some(status(serving)) != sent).await.ok()?);
            Some((Ok(reply(next)), (serving, Some(next))))
        });
        Ok(Response::new(changes.boxed()))
    }
}
