//! Finds the objects of a level editor's file by the line and the id that the index has for them.

use rustc_hash::FxHashMap;

use super::dialect::{Site, not_found};
use super::item::Item;
use super::literal::Step;
use crate::extract::syntaxes::Lines;
use crate::record::Kind;
use crate::util::error::Result;

/// By line and id, the steps to each object. A line may hold several, as in minified JSON.
#[derive(Default)]
pub struct Places(FxHashMap<(u32, String), Vec<Vec<Step>>>);

impl Places {
    /// Lists the maps that lie under some keys, however deep.
    pub fn of_json(text: &str, root: &Item, id: &str, keys: &[&str]) -> Places {
        let (mut places, lines, mut waiting) =
            (Places::default(), Lines::of(text), vec![(root, Vec::new())]);
        while let Some((item, steps)) = waiting.pop() {
            if item.is_map() && !steps.is_empty() {
                places.add(lines.at(item.whole.start), item.text_of(id), &steps);
            }
            for (index, child) in item
                .children
                .iter()
                .enumerate()
                .filter(|(_, child)| !item.is_map() || keys.contains(&&*child.key))
            {
                let step =
                    if item.is_map() { Step::Key(child.key.clone()) } else { Step::Index(index) };
                waiting.push((child, [&steps[..], &[step]].concat()));
            }
        }
        places
    }

    pub fn add(&mut self, line: u32, id: &str, steps: &[Step]) {
        self.0.entry((line, String::new())).or_default().push(steps.to_vec());
        if !id.is_empty() {
            self.0.entry((line, id.into())).or_default().push(steps.to_vec());
        }
    }

    /// Fills in the steps of a site. The file's own record is the root.
    pub fn pin(&self, site: &mut Site) -> Result<()> {
        let Some(line) = site.line else { return Ok(()) };
        let found = self.0.get(&(line, site.id.clone())).ok_or_else(not_found)?;
        // Tiled numbers its layers and its objects apart.
        let is_object =
            |steps: &&Vec<Step>| steps.iter().rev().nth(1) == Some(&Step::Key("objects".into()));
        let mut fitting = found
            .iter()
            .filter(|steps| found.len() == 1 || is_object(steps) == (site.kind == Kind::Object));
        site.steps =
            fitting.next().filter(|_| fitting.next().is_none()).ok_or_else(not_found)?.clone();
        Ok(())
    }
}
