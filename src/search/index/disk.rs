//! The folder that tantivy works in, and a test that tells a disk error from a damaged index.

use std::io::{self, ErrorKind};
use std::path::Path;
use std::sync::Arc;

use tantivy::directory::error::{
    DeleteError, LockError, OpenDirectoryError, OpenReadError, OpenWriteError,
};
use tantivy::directory::{
    DirectoryLock, FileHandle, Lock, MmapDirectory, WatchCallback, WatchHandle, WritePtr,
};
use tantivy::{Directory, TantivyError};

use crate::util::files::retry_if;

/// A directory that tries again when access to a file is denied.
#[derive(Clone, Debug)]
pub struct RetryingDirectory(MmapDirectory);

impl RetryingDirectory {
    /// Opens a folder, which has to exist.
    pub fn open(dir: &Path) -> tantivy::Result<RetryingDirectory> {
        Ok(RetryingDirectory(MmapDirectory::open(dir)?))
    }
}

impl Directory for RetryingDirectory {
    fn get_file_handle(&self, path: &Path) -> Result<Arc<dyn FileHandle>, OpenReadError> {
        retry(|| self.0.get_file_handle(path))
    }

    /// Tantivy itself tries again at its next commit.
    fn delete(&self, path: &Path) -> Result<(), DeleteError> {
        self.0.delete(path)
    }

    fn exists(&self, path: &Path) -> Result<bool, OpenReadError> {
        retry(|| self.0.exists(path))
    }

    fn open_write(&self, path: &Path) -> Result<WritePtr, OpenWriteError> {
        retry(|| self.0.open_write(path))
    }

    fn atomic_read(&self, path: &Path) -> Result<Vec<u8>, OpenReadError> {
        retry(|| self.0.atomic_read(path))
    }

    fn atomic_write(&self, path: &Path, data: &[u8]) -> io::Result<()> {
        retry(|| self.0.atomic_write(path, data))
    }

    fn sync_directory(&self) -> io::Result<()> {
        self.0.sync_directory()
    }

    fn acquire_lock(&self, lock: &Lock) -> Result<DirectoryLock, LockError> {
        retry(|| self.0.acquire_lock(lock))
    }

    fn watch(&self, callback: WatchCallback) -> tantivy::Result<WatchHandle> {
        self.0.watch(callback)
    }
}

/// An error that may have come from the operating system.
pub trait IoCause {
    /// Returns the operating system's error, if that was the cause.
    fn io_cause(&self) -> Option<&io::Error>;

    /// Whether the operating system refused, as it does for a held file or a full disk. Rebuilding
    /// the index would not help then.
    fn is_refusal(&self) -> bool {
        self.io_cause().is_some_and(|cause| match cause.kind() {
            ErrorKind::PermissionDenied | ErrorKind::StorageFull | ErrorKind::QuotaExceeded => true,
            ErrorKind::NotFound | ErrorKind::NotADirectory | ErrorKind::IsADirectory => false,
            _ => cause.raw_os_error().is_some(),
        })
    }
}

fn retry<T, E: IoCause>(operation: impl FnMut() -> Result<T, E>) -> Result<T, E> {
    retry_if(operation, E::io_cause)
}

impl IoCause for io::Error {
    fn io_cause(&self) -> Option<&io::Error> {
        Some(self)
    }
}

impl IoCause for OpenReadError {
    fn io_cause(&self) -> Option<&io::Error> {
        if let OpenReadError::IoError { io_error, .. } = self { Some(io_error) } else { None }
    }
}

impl IoCause for OpenWriteError {
    fn io_cause(&self) -> Option<&io::Error> {
        if let OpenWriteError::IoError { io_error, .. } = self { Some(io_error) } else { None }
    }
}

impl IoCause for LockError {
    fn io_cause(&self) -> Option<&io::Error> {
        if let LockError::IoError(cause) = self { Some(cause) } else { None }
    }
}

impl IoCause for TantivyError {
    fn io_cause(&self) -> Option<&io::Error> {
        match self {
            TantivyError::IoError(cause) => Some(cause),
            TantivyError::OpenDirectoryError(OpenDirectoryError::IoError { io_error, .. }) => {
                Some(io_error)
            }
            TantivyError::OpenReadError(error) => error.io_cause(),
            TantivyError::OpenWriteError(error) => error.io_cause(),
            TantivyError::LockFailure(error, _) => error.io_cause(),
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rename_that_is_denied_for_a_moment_is_tried_again_and_other_errors_are_not() {
        for (kind, expected) in
            [(ErrorKind::PermissionDenied, Some(3)), (ErrorKind::NotFound, None)]
        {
            let mut tries = 0;
            let outcome = retry(|| {
                tries += 1;
                if tries < 3 { Err(io::Error::from(kind)) } else { Ok(tries) }
            });
            assert_eq!(outcome.ok(), expected);
        }
    }

    #[test]
    fn a_held_file_or_a_full_disk_is_not_taken_for_damage() {
        let is_refusal = |kind: ErrorKind| TantivyError::from(io::Error::from(kind)).is_refusal();
        assert_eq!(
            [ErrorKind::PermissionDenied, ErrorKind::StorageFull].map(is_refusal),
            [true; 2]
        );
        assert_eq!(
            [ErrorKind::NotFound, ErrorKind::InvalidData, ErrorKind::UnexpectedEof].map(is_refusal),
            [false; 3]
        );
    }
}
