//! The reasons that readers give for not reading a file.

use crate::record::{Unread, UnreadCause};

/// The unit in which size limits are stated.
pub const MEGABYTE: u64 = 1 << 20;

/// The file is damaged or encrypted.
pub fn unreadable(detail: impl Into<String>) -> Unread {
    Unread::new(UnreadCause::Unreadable, detail)
}

/// The file, or a part of it, is over a size limit.
pub fn over_limit(detail: String) -> Unread {
    Unread::new(UnreadCause::TooLarge, detail)
}
