//! The program's allocator: mimalloc, with the count by which `calc` limits its interpreter's memory.

use std::alloc::{GlobalAlloc, Layout};

use mimalloc::MiMalloc;
use percept::count_memory;

pub struct Allocator;

// SAFETY: Each method passes its arguments and its result on unchanged.
unsafe impl GlobalAlloc for Allocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        count_memory(layout.size(), 0);
        // SAFETY: The caller's promises are mimalloc's conditions.
        unsafe { MiMalloc.alloc(layout) }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        count_memory(layout.size(), 0);
        // SAFETY: As in `alloc`.
        unsafe { MiMalloc.alloc_zeroed(layout) }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, new_size: usize) -> *mut u8 {
        count_memory(new_size, layout.size());
        // SAFETY: As in `alloc`.
        unsafe { MiMalloc.realloc(block, layout, new_size) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        count_memory(0, layout.size());
        // SAFETY: As in `alloc`.
        unsafe { MiMalloc.dealloc(block, layout) }
    }
}
