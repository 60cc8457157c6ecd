#!/usr/bin/env bash
# Plays Crazy Eights to a winner through grpcurl, with the moves that the engine suggests, against a bot.
set -euo pipefail

call() { grpcurl -plaintext -d "$2" "${CROUPIER_ADDRESS:-127.0.0.1:50051}" "croupier.v1.GameEngine/$1"; }

game=$(call StartGame '{"kit": {"game": "crazy_eights", "options": {"target_points": 1}},
  "players": [{"id": "you"}, {"id": "robin", "bot": "BOT_NORMAL"}]}' | jq .state.gameId)
seat="\"game_id\": $game, \"player_id\": \"you\""

while state=$(call GetState "{$seat}" | jq .state) && [[ $(jq -r .phase <<<"$state") == PHASE_PLAYING ]]; do
  if jq -e .legalMoves <<<"$state" >/dev/null; then
    move=$(call SuggestMove "{$seat}" | jq -c .move)
    echo "$move"
    call MakeMove "{$seat, \"move\": $move}" >/dev/null
  fi
done
jq -er '"The winner is " + (.winnerIds[0] // error("nobody has won"))' <<<"$state"
