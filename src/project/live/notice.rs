//! What the leader tells the other processes of its work.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use crate::project::{Event, Listener};
use crate::sync::watch::{WatcherChannel, WatcherStatus, locked};

/// Progress is posted no oftener than this, and not at all for work that is over sooner.
const PACE: Duration = Duration::from_millis(200);

#[derive(Default)]
pub struct Notice {
    /// `None` while another process leads.
    board: Mutex<Option<Board>>,
    /// A fault that lasts is met again at every save, and told once.
    last_warning: Mutex<String>,
}

struct Board {
    desk: WatcherChannel,
    posted: WatcherStatus,
    /// When the present stage began, or was last posted.
    paced: Option<Instant>,
}

impl Notice {
    /// A listener that posts progress besides.
    pub fn listening(self: &Arc<Notice>, inner: Listener) -> Listener {
        let notice = Arc::clone(self);
        Listener::new(move |event| {
            match event {
                Event::Reading { done, total } => {
                    notice.progress("Reading", done as u64, total as u64)
                }
                Event::Progress { stage, done, total } => notice.progress(stage, done, total),
                Event::Warning(text)
                    if std::mem::replace(&mut *locked(&notice.last_warning), text.into())
                        == text =>
                {
                    return;
                }
                _ => {}
            }
            (inner.0)(event);
        })
    }

    pub fn take_over(&self, desk: &WatcherChannel) {
        let posted = WatcherStatus { revision: desk.posted().revision, ..WatcherStatus::default() };
        // Readers do without a notice that cannot be written, and a full disk shows in the sync.
        drop(desk.post(&posted));
        *locked(&self.board) = Some(Board { desk: desk.clone(), posted, paced: None });
    }

    pub fn step_down(&self) {
        *locked(&self.board) = None;
    }

    pub fn update(&self, change: impl FnOnce(&mut WatcherStatus)) {
        let mut board = locked(&self.board);
        let Some(board) = board.as_mut() else { return };
        let before = board.posted.clone();
        change(&mut board.posted);
        if board.posted != before {
            drop(board.desk.post(&board.posted));
        }
    }

    pub fn end_stage(&self) {
        locked(&self.board).iter_mut().for_each(|board| board.paced = None);
        self.update(|posted| posted.stage = None);
    }

    fn progress(&self, stage: &str, done: u64, total: u64) {
        let is_due = |board: &mut Board| {
            let paced = board.paced.get_or_insert_with(Instant::now);
            let is_due = paced.elapsed() >= PACE;
            *paced = if is_due { Instant::now() } else { *paced };
            is_due || done == total && board.posted.stage.is_some()
        };
        if locked(&self.board).as_mut().is_some_and(is_due) {
            self.update(|posted| posted.stage = Some((stage.to_owned(), done, total)));
        }
    }
}
