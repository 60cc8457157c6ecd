//! The tutorial's code is the example's, which is compiled and tested.

#[test]
fn the_tutorial_shows_the_whole_example_and_nothing_else() {
    let read = |path: &str| std::fs::read_to_string(path).unwrap();
    let source = read("examples/own-game/src/crazy_eights.rs") + &read("examples/own-game/src/main.rs");
    let tutorial = read("docs/your-own-game.md");
    let blocks = tutorial.split("```rust\n").skip(1).flat_map(|rest| rest.split("```").next().unwrap().lines());
    let is_code = |line: &&str| !line.is_empty() && !line.starts_with("//!");
    assert_eq!(Vec::from_iter(blocks.filter(is_code)), Vec::from_iter(source.lines().filter(is_code)));
}
