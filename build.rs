//! Compiles the proto files with protox, so that building needs no `protoc`.

use std::{env, error::Error, fs, path::PathBuf};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=proto");
    let mut compiler = protox::Compiler::new(["proto"])?;
    // Source info carries the comments, which `grpcurl describe` then shows.
    compiler.include_source_info(true).include_imports(true).open_file("croupier/v1/engine.proto")?;
    let out_dir = PathBuf::from(env::var("OUT_DIR")?);
    fs::write(out_dir.join("descriptor.bin"), compiler.encode_file_descriptor_set())?;

    tonic_prost_build::configure()
        .build_server(false)
        .enum_attribute(".croupier", "#[non_exhaustive]")
        // A request's digest is of its encoding, so a map must always be encoded in one order.
        .btree_map(".croupier")
        // Few games have a proof, and every state and event would otherwise carry the room for one.
        .boxed(".croupier.v1.GameState.deal_proof")
        .boxed(".croupier.v1.Event.kind.deal_revealed")
        .compile_fds(compiler.file_descriptor_set())?;

    // The service trait is private, and is generated apart. Whoever includes it says what `messages` are, so that the
    // largest of them can stay encoded.
    fs::create_dir_all(out_dir.join("server"))?;
    tonic_prost_build::configure()
        .build_client(false)
        .extern_path(".croupier.v1", "messages")
        .codec_path("super::Codec")
        .out_dir(out_dir.join("server"))
        .compile_fds(compiler.file_descriptor_set())?;
    Ok(())
}
