//! The `percept` command.

mod cli;
mod mcp;
mod server;
mod web;

use mimalloc::{MiMalloc, sys};

#[global_allocator]
static ALLOCATOR: MiMalloc = MiMalloc;

fn main() -> std::process::ExitCode {
    // Parsing allocates for every node, and spends much of its time in the system's allocator otherwise.
    let allocator = tree_sitter::Allocator {
        malloc: sys::mi_malloc,
        calloc: sys::mi_calloc,
        realloc: sys::mi_realloc,
        free: sys::mi_free,
    };
    // SAFETY: the four are of one allocator, and no other thread or tree-sitter object exists yet.
    unsafe { tree_sitter::set_allocator(Some(allocator)) };
    cli::run()
}
