//! The calls that the server answers.

macro_rules! methods {
    ($($call:ident),+) => {
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub enum Method {
            $($call,)+
            Health,
            Reflection,
            Unknown,
        }

        impl Method {
            /// In order, so that `method as usize` is a method's place here.
            pub const ALL: &[Self] = &[$(Self::$call,)+ Self::Health, Self::Reflection, Self::Unknown];

            pub fn of_path(path: &str) -> Self {
                match path {
                    $(concat!("/croupier.v1.GameEngine/", stringify!($call)) => Self::$call,)+
                    _ if path.starts_with("/grpc.health.v1.Health/") => Self::Health,
                    _ if path.starts_with("/grpc.reflection.") => Self::Reflection,
                    _ => Self::Unknown,
                }
            }

            /// For logs and metrics. It is one of a fixed set, so that unknown paths add no labels.
            pub fn label(self) -> &'static str {
                match self {
                    $(Self::$call => stringify!($call),)+
                    Self::Health => "health",
                    Self::Reflection => "reflection",
                    Self::Unknown => "unknown",
                }
            }
        }
    };
}

methods! {
    StartGame, CutDeck, DealFirstBatch, SelectTrump, MakeMove, StartNextRound, RemovePlayer, ReplacePlayer, AddPlayer, Resign,
    EndGame, PauseGame, ResumeGame, GetState, WatchGame, WatchTable, Multiplex, SuggestMove, ListGames, WatchGames,
    WatchResults, DeleteGame, DescribeGames, ExportGame, ImportGame
}

impl Method {
    pub fn is_watch(self) -> bool {
        matches!(self, Self::WatchGame | Self::WatchTable | Self::WatchGames | Self::WatchResults)
    }

    pub fn takes_one_message(self) -> bool {
        !matches!(self, Self::Multiplex | Self::Reflection | Self::Unknown)
    }

    pub fn may_answer_with_a_stream(self) -> bool {
        self.is_watch() || matches!(self, Self::Multiplex | Self::Reflection | Self::Health)
    }
}

#[cfg(test)]
mod tests {
    use prost::Message;

    use super::Method;
    use crate::grpc::wire::DESCRIPTOR;

    #[test]
    fn every_call_in_the_proto_files_is_known_for_what_it_is() {
        let files = prost_types::FileDescriptorSet::decode(DESCRIPTOR).unwrap().file;
        let calls = Vec::from_iter(files.iter().flat_map(|file| &file.service).flat_map(|service| &service.method));
        assert_eq!(calls.len(), 25);
        for call in calls {
            let method = Method::of_path(&format!("/croupier.v1.GameEngine/{}", call.name()));
            assert_eq!(
                (method.label(), method.takes_one_message(), method.may_answer_with_a_stream()),
                (call.name(), !call.client_streaming(), call.server_streaming())
            );
        }
        let others = ["/grpc.health.v1.Health/Check", "/grpc.reflection.v1.X/Y", "/croupier.v1.GameEngine/health"];
        assert_eq!(others.map(Method::of_path), [Method::Health, Method::Reflection, Method::Unknown]);
    }
}
