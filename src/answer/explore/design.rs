//! What the documents say about a question, in their own sentences, and the code that they name.

use itertools::Itertools;

use super::draft::Drafts;
use super::landing::Landing;
use crate::link::Node;
use crate::record::Kind;
use crate::util::text::{one_line, sentences};

const MAX_SECTIONS: usize = 4;
const MAX_SENTENCES: usize = 6;
const MAX_SENTENCE_CHARS: usize = 300;

/// Drafts the sections that match best.
pub fn trace(landing: &Landing<'_>, drafts: &mut Drafts) {
    let is_prose = |node: &Node| {
        node.file().format.is_document()
            || node.file().format.is_dialogue()
            || node.file().format == crate::record::Format::Text
    };
    let sections =
        landing.ranked(&[Kind::Section]).take(8 * MAX_SECTIONS).filter(|(node, _)| is_prose(node));
    // A document is often there twice, as its source and as a PDF.
    let sections =
        sections.unique_by(|(node, _)| node.name.to_lowercase()).take(MAX_SECTIONS).collect_vec();
    for ((section, score), rank) in sections.iter().zip(0..) {
        let worth = (score / sections[0].1).powi(2) * 0.85_f32.powi(rank);
        let told = telling_sentences(section, landing);
        if told.is_empty() {
            continue;
        }
        drafts.add(section, worth).notes = told;
        let named = landing.linker.own_links(section).into_iter().map(|link| link.target);
        for target in named.filter(|target| target.is_code() && landing.score(target) > 0.3).take(3)
        {
            drafts.add(&target, worth * 0.5).remark("is named there".into());
        }
    }
}

/// The sentences that match, in order. Under a heading that matches, the first ones do too.
fn telling_sentences(section: &Node, landing: &Landing<'_>) -> Vec<(String, f32)> {
    let source = landing.linker.graph.source(section);
    let span = section.span.as_ref().map_or(0..0, |span| span.start as usize..span.end as usize);
    let lines = source.get(span).unwrap_or_default().lines().filter(|line| !line.starts_with('#'));
    let all = lines
        .flat_map(sentences)
        .map(str::trim)
        .filter(|text| text.chars().count() > 8)
        .take(400)
        .collect_vec();
    let heading = landing.strength(&section.name).min(1.0);
    let strengths = all.iter().map(|text| landing.terms.cover(text).total()).collect_vec();
    let strongest = strengths.iter().copied().fold(f32::MIN_POSITIVE, f32::max);
    let share = |index: usize| {
        let before = index.checked_sub(1).map_or(0.0, |before| strengths[before] / strongest);
        (strengths[index] / strongest)
            .max(0.75 * before)
            .max(0.8 * heading * 0.8_f32.powi(index as i32))
    };
    let best = (0..all.len())
        .sorted_by(|a, b| share(*b).total_cmp(&share(*a)))
        .take(MAX_SENTENCES)
        .zip(0..);
    let quote = |(index, rank): (usize, i32)| {
        (
            format!("“{}”", one_line(all[index], MAX_SENTENCE_CHARS)),
            share(index) * 0.9_f32.powi(rank),
        )
    };
    best.filter(|(index, _)| share(*index) > 0.0).sorted().map(quote).collect()
}
