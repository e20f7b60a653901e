//! The `percept` command.

mod cli;
mod mcp;
mod server;
mod web;

use mimalloc::{MiMalloc, sys};

#[global_allocator]
static ALLOCATOR: MiMalloc = MiMalloc;

fn main() -> std::process::ExitCode {
    // tree-sitter allocates for every node, and is much slower with the system's allocator.
    let allocator = tree_sitter::Allocator {
        malloc: sys::mi_malloc,
        calloc: sys::mi_calloc,
        realloc: sys::mi_realloc,
        free: sys::mi_free,
    };
    // SAFETY: All four functions belong to one allocator, and no other thread or tree-sitter object
    // exists yet.
    unsafe { tree_sitter::set_allocator(Some(allocator)) };
    cli::run()
}
