//! The stores. Tests that need PostgreSQL, a small disk or other programs are ignored, and `.ci/run` runs them.

#[cfg(unix)]
mod copying;
mod damage;
mod deals;
mod durable;
mod every;
mod exports;
mod finding;
mod folder;
mod forms;
mod keeping;
mod migration;
mod multiplex;
mod outages;
mod replicas;
mod results;
mod rolling;
mod sample;
#[cfg(unix)]
mod settings;
mod slow;

/// Runs each of a module's checks on each of the stores named.
macro_rules! suite {
    ($checks:tt on $($(#[$only:meta])* $store:ident),+) => {
        $(mod $store { crate::stores::suite!(@tests $checks [$(#[$only])*] $store); })+
    };
    (@tests [$($check:ident),+ $(,)?] $only:tt $store:ident) => {
        $(crate::stores::suite!(@test $check $only $store);)+
    };
    (@test $check:ident [$(#[$only:meta])*] $store:ident) => {
        #[tokio::test(flavor = "multi_thread")]
        $(#[$only])*
        async fn $check() {
            super::$check(crate::support::Place::$store().await).await;
        }
    };
}
pub(crate) use suite;
