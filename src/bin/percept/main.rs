//! The `percept` command.

mod allocator;
mod cli;
mod mcp;
mod server;
mod web;

use mimalloc::sys;

#[global_allocator]
static ALLOCATOR: allocator::Allocator = allocator::Allocator;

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
