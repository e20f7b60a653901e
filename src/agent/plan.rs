//! The plan of a run: a goal split into tasks, and those tasks into smaller ones.

use serde::{Deserialize, Serialize};

/// A part of a goal.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Task {
    /// What is to be done.
    pub task: String,
    /// How deep the task is nested. The goal itself has depth 0.
    pub depth: usize,
    /// Whether the task has no parts.
    pub is_simple: bool,
    /// Whether the task is done, with all its parts.
    pub is_done: bool,
    /// What came of the task, in the model's words.
    pub result: String,
}

/// A tree of tasks, stored as a list with the goal first and each task before its parts.
#[derive(Clone, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Plan(pub Vec<Task>);

impl Plan {
    /// Creates a plan that has only the goal.
    pub fn of(goal: &str) -> Plan {
        Plan(vec![Task { task: goal.into(), is_simple: true, ..Task::default() }])
    }

    /// Returns the index of the first open task that has no open part. Once all other tasks are
    /// done, that is the goal.
    pub fn current(&self) -> usize {
        let is_ready = |index: &usize| {
            !self.0[*index].is_done && self.parts(*index).iter().all(|part| part.is_done)
        };
        (0..self.0.len()).find(is_ready).unwrap_or(0)
    }

    /// Returns the task at [`Plan::current`].
    pub fn current_task(&self) -> &Task {
        &self.0[self.current()]
    }

    /// Splits the current task into `parts`, and returns whether it did. It does not if the parts
    /// would be deeper than `max_depth`, or if a single part only restates the task.
    pub fn split(&mut self, parts: Vec<String>, max_depth: usize) -> bool {
        let at = self.current();
        let depth = self.0[at].depth + 1;
        if depth > max_depth || parts.len() < 2 {
            return false;
        }
        self.0[at].is_simple = false;
        let parts =
            parts.into_iter().map(|task| Task { task, depth, is_simple: true, ..Task::default() });
        self.0.splice(at + 1..at + 1, parts);
        true
    }

    /// Marks the current task as done, and each task above it whose last part that was. The goal is
    /// never marked.
    pub fn complete(&mut self, result: &str) {
        let at = self.current();
        self.0[at].is_done = at > 0;
        self.0[at].result = result.into();
        while let Some(above) =
            Some(self.current()).filter(|above| *above > 0 && !self.parts(*above).is_empty())
        {
            self.0[above].is_done = true;
        }
    }

    /// Replaces the tasks after the current task.
    pub fn revise(&mut self, mut tasks: Vec<String>) {
        let at = self.current();
        if at > 0 {
            self.0.truncate(at + 1);
        }
        self.0[0].is_simple = false;
        tasks.retain(|task| !task.is_empty() && self.0.iter().all(|known| known.task != *task));
        for task in tasks {
            self.0.push(Task { task, depth: 1, is_simple: true, ..Task::default() });
        }
    }

    fn parts(&self, index: usize) -> &[Task] {
        let after = &self.0[index + 1..];
        &after[..after.iter().take_while(|task| task.depth > self.0[index].depth).count()]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tasks_are_split_to_the_set_depth_and_done_in_order() {
        let tasks = |names: [&str; 2]| names.map(String::from).to_vec();
        let current = |plan: &Plan| plan.current_task().task.clone();
        let mut plan = Plan::of("goal");
        assert!(plan.split(tasks(["a", "b"]), 1) && !plan.split(tasks(["a1", "a2"]), 1));
        assert!(plan.split(tasks(["a1", "a2"]), 2));
        plan.complete("");
        assert_eq!(current(&plan), "a2");
        plan.revise(vec!["a2".into(), "c".into()]);
        plan.complete("");
        assert_eq!(current(&plan), "c");
        plan.complete("");
        assert_eq!(current(&plan), "goal");
    }
}
