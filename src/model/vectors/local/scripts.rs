//! The mean vector of each script, from the commonest words that the tokenizer has for it.

use super::WordModel;
use super::tokenizer::WORD_START;
use crate::model::vectors::cache::Cached;
use crate::model::vectors::{Result, vector};
use crate::util::words;

/// A group of writing systems. The vectors of one script's words lie close together whatever they
/// mean, so the script's mean vector is subtracted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Script {
    Latin,
    /// Scripts with no spaces between words, such as Chinese.
    Unspaced,
    Other,
}

impl Script {
    /// Each script with the number of common words that its mean is taken from. Those words are
    /// then cached for queries too.
    const ALL: [(Script, usize); 3] =
        [(Script::Latin, 2000), (Script::Unspaced, 1500), (Script::Other, 300)];

    /// Tells a word's script from its first character.
    pub fn of(word: &str) -> Script {
        match word.chars().next().unwrap_or_default() {
            ..='\u{24F}' => Script::Latin,
            first if words::is_unspaced(first) => Script::Unspaced,
            _ => Script::Other,
        }
    }
}

impl WordModel {
    /// Computes each script's mean vector from its commonest words, unless the cache has the means.
    /// `progress` receives the counts of words.
    pub fn warm_up(&self, progress: &dyn Fn(u64, u64)) -> Result<()> {
        if self.is_warm()? {
            return Ok(());
        }
        let pieces = self.tokenizer()?.by_frequency();
        let common = Script::ALL.into_iter().flat_map(|(script, count)| {
            let whole = pieces.iter().filter_map(move |piece| match script {
                Script::Unspaced => Some(piece.as_str()).filter(|word| word.chars().count() > 1),
                _ => piece.strip_prefix(WORD_START).filter(|word| word.chars().count() > 3),
            });
            let is_plain = |word: &str| {
                word.chars().all(|letter| letter.is_alphabetic() && !letter.is_uppercase())
            };
            whole.filter(move |word| Script::of(word) == script && is_plain(word)).take(count)
        });
        let (common, mut sums) =
            (common.collect::<Vec<_>>(), Script::ALL.map(|_| (Vec::new(), 0.0)));
        for (word, raw) in common
            .iter()
            .zip(self.raw(&common, progress)?)
            .filter(|(_, raw)| !raw.vector.is_empty())
        {
            let (sum, count) = &mut sums[Script::of(word) as usize];
            vector::add(sum, &vector::direction(&raw.vector), 1.0);
            *count += 1.0;
        }
        let means = sums.map(|(sum, count)| Cached {
            weight: sum.iter().map(|part| part * part).sum::<f32>().sqrt() / f32::max(count, 1.0),
            vector: vector::quantise(&sum),
        });
        self.cache.put(&mean_keys(), &means)?;
        self.is_warm().map(drop)
    }

    /// Whether the means are known, so that words can be looked up with no long wait.
    pub fn is_warm(&self) -> Result<bool> {
        if self.means.get().is_none()
            && let Some(means) =
                self.cache.get(&mean_keys())?.into_iter().collect::<Option<Vec<_>>>()
        {
            let restore = |mean: &Cached| {
                vector::direction(&mean.vector).into_iter().map(|part| part * mean.weight).collect()
            };
            self.means.get_or_init(|| means.iter().map(restore).collect());
        }
        Ok(self.means.get().is_some())
    }
}

/// Returns the cache keys of the means. They contain spaces, so no word can collide with them.
fn mean_keys() -> [String; 3] {
    Script::ALL.map(|(script, _)| format!("mean of {script:?}"))
}
