//! A goal split into tasks, and those into smaller ones. It is kept as a list, each task before its parts.

use serde::{Deserialize, Serialize};

/// A part of a goal.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Task {
    /// What is to be done.
    pub task: String,
    /// 0 for the goal itself.
    pub depth: usize,
    /// It is not to be split.
    pub is_simple: bool,
    /// With all its parts.
    pub is_done: bool,
    /// What came of it, in the model's words.
    pub result: String,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Plan(pub Vec<Task>);

impl Plan {
    pub fn of(goal: &str) -> Plan {
        Plan(vec![Task { task: goal.into(), ..Task::default() }])
    }

    /// The first open task with no open part. Once all others are done, that is the goal.
    pub fn current(&self) -> usize {
        let is_ready = |index: &usize| {
            !self.0[*index].is_done && self.parts(*index).iter().all(|part| part.is_done)
        };
        (0..self.0.len()).find(is_ready).unwrap_or(0)
    }

    pub fn needs_splitting(&self, most_depth: usize) -> bool {
        let task = &self.0[self.current()];
        !task.is_simple && task.depth < most_depth
    }

    /// One part alone is the task itself in other words.
    pub fn split(&mut self, parts: Vec<Task>) {
        let at = self.current();
        self.0[at].is_simple = true;
        let depth = self.0[at].depth + 1;
        if parts.len() > 1 {
            self.0.splice(at + 1..at + 1, parts.into_iter().map(|part| Task { depth, ..part }));
        }
    }

    /// The task above is done with its last part, unless it is the goal.
    pub fn complete(&mut self, result: &str) {
        let at = self.current();
        (self.0[at].is_done, self.0[at].result) = (at > 0, result.into());
        while let Some(above) =
            Some(self.current()).filter(|above| *above > 0 && !self.parts(*above).is_empty())
        {
            self.0[above].is_done = true;
        }
    }

    /// Puts others in place of the tasks after the current one.
    pub fn revise(&mut self, tasks: Vec<String>) {
        let at = self.current();
        let kept = if at == 0 { self.0.len() } else { at + 1 };
        self.0.truncate(kept);
        let known: Vec<String> = self.0.iter().map(|task| task.task.clone()).collect();
        let new = tasks.into_iter().filter(|task| !task.is_empty() && !known.contains(task));
        self.0.extend(new.map(|task| Task { task, depth: 1, is_simple: true, ..Task::default() }));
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
        let tasks = |names: [&str; 2]| {
            names.map(|name| Task { task: name.into(), ..Task::default() }).to_vec()
        };
        let current = |plan: &Plan| plan.0[plan.current()].task.clone();
        let mut plan = Plan::of("goal");
        plan.split(tasks(["a", "b"]));
        assert!(plan.needs_splitting(2) && !plan.needs_splitting(1));
        plan.split(tasks(["a1", "a2"]));
        plan.complete("");
        assert_eq!(current(&plan), "a2");
        plan.revise(vec!["a2".into(), "c".into()]);
        plan.complete("");
        assert_eq!(current(&plan), "c");
        plan.complete("");
        assert_eq!((current(&plan), plan.needs_splitting(2)), ("goal".into(), false));
    }
}
