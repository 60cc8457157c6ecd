//! A client that is newer than its replica.

use prost::{Message, encoding};
use tonic::{Request, client::Grpc};
use tonic_prost::ProstCodec;
use tonic_types::StatusExt;

use crate::support::*;

/// Any bytes at all, as a request.
#[derive(Debug)]
struct Raw(Vec<u8>);

impl Message for Raw {
    fn encode_raw(&self, out: &mut impl prost::bytes::BufMut) {
        out.put_slice(&self.0);
    }

    fn merge_field(
        &mut self,
        _: u32,
        _: encoding::WireType,
        _: &mut impl prost::bytes::Buf,
        _: encoding::DecodeContext,
    ) -> Result<(), prost::DecodeError> {
        unreachable!("it is only sent")
    }

    fn encoded_len(&self) -> usize {
        self.0.len()
    }

    fn clear(&mut self) {}
}

fn within(field: u32, contents: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::new();
    encoding::bytes::encode(field, &contents.to_vec(), &mut bytes);
    bytes
}

/// `message`, and then field 99 inside the fields of `path`. A second copy of a field adds to the first, or to its list.
fn with_novelty(message: &impl Message, path: &[u32]) -> Vec<u8> {
    let novelty = path.iter().rev().fold(vec![0x98, 0x06, 1], |inner, &field| within(field, &inner));
    [message.encode_to_vec(), novelty].concat()
}

async fn call<Reply: Message + Default + 'static>(
    server: &Embedded,
    method: &str,
    bytes: Vec<u8>,
) -> Result<Reply, Status> {
    let mut grpc = Grpc::new(channel(server.address));
    grpc.ready().await.unwrap();
    let reply =
        grpc.server_streaming(Request::new(Raw(bytes)), path(method).parse().unwrap(), ProstCodec::default()).await;
    Ok(reply?.into_inner().message().await?.unwrap())
}

async fn refused_at(server: &Embedded, method: &str, bytes: Vec<u8>) -> String {
    let outcome = call::<()>(server, method, bytes).await;
    let field = outcome.as_ref().expect_err(method).get_details_bad_request().unwrap().field_violations.remove(0).field;
    assert_eq!(reason(outcome), "INVALID_FIELD");
    field
}

#[tokio::test]
async fn start_game_says_where_the_unknown_field_is() {
    let server = serve(&[]).await;
    for (path, place) in [
        (&[][..], "99"),
        (&[31], "hokm.99"),
        (&[11], "absence.99"),
        (&[3], "players[4].99"),
        (&[6, 1], "decks[0].cards[0].99"),
        (&[7], "turn_timeout.99"),
        (&[12], "labels[0].99"),
    ] {
        assert_eq!(refused_at(&server, "StartGame", with_novelty(&hokm(7), path)).await, place);
    }
    assert!(list(&server.client, ListGamesRequest::default()).await.is_empty());
}

#[tokio::test]
async fn a_default_that_is_written_out_is_not_taken_for_an_unknown_field() {
    let bytes = [hokm(7).encode_to_vec(), within(1, b""), vec![4 << 3, 0]].concat();
    call::<()>(&serve(&[]).await, "StartGame", bytes).await.unwrap();
}

#[tokio::test]
async fn every_change_is_refused_and_a_read_is_answered() {
    let server = serve(&[]).await;
    let game = Game::start(&server.client, golf_in_play()).await;
    let play = with_novelty(&game.move_request("b", draw()), &[5, 1]);
    assert_eq!(refused_at(&server, "MakeMove", play).await, "move.golf.99");
    let named = with_novelty(&DeleteGameRequest { game_id: game.id.clone() }, &[]);
    let changes = "CutDeck DealFirstBatch SelectTrump StartNextRound RemovePlayer ReplacePlayer AddPlayer Resign EndGame \
                   PauseGame ResumeGame DeleteGame";
    for method in changes.split(' ') {
        assert_eq!(refused_at(&server, method, named.clone()).await, "99");
    }
    assert_eq!(call::<GetStateResponse>(&server, "GetState", named).await.unwrap().state.unwrap().version, 1);
}

#[tokio::test]
async fn on_multiplex_only_that_move_is_refused() {
    let server = serve(&[]).await;
    let game = Game::start(&server.client, golf_in_play()).await;
    let command = |tag| MultiplexCommand { tag, kind: Some(game.ask_move("b", draw())), resume: false };
    let request = [within(1, &with_novelty(&command(1), &[2])), within(1, &command(2).encode_to_vec())].concat();
    let replies = call::<MultiplexResponse>(&server, "Multiplex", request).await.unwrap().replies;
    let Some(Answer::Error(error)) = &replies[0].kind else { panic!("{replies:?}") };
    assert!(error.reason == "INVALID_FIELD" && error.message.starts_with("make_move.99 "), "{error:?}");
    assert_eq!(replies[1].kind, Some(moved(2)));
}
