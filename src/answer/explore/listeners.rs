//! The event that a question is about, who raises it, and everything that reacts to it.

use itertools::Itertools;

use super::draft::Drafts;
use super::explanation::place;
use super::landing::Landing;
use crate::link::{Channel, Node, Site};
use crate::record::Kind;
use crate::util::text::counted;

/// How many records of each kind may be the event, and how many functions may lead to it.
const CANDIDATES: usize = 6;
const FUNCTIONS: usize = 14;
const MAX_EVENTS: usize = 3;
const MAX_RAISERS: usize = 3;
const MAX_LISTENERS: usize = 30;

/// Drafts the events that match best, each with its raisers and listeners.
pub fn trace(landing: &Landing<'_>, drafts: &mut Drafts) {
    let linker = landing.linker;
    let mut channels: Vec<Channel> = Vec::new();
    for kind in [Kind::Event, Kind::Field, Kind::Type] {
        channels
            .extend(landing.ranked(&[kind]).take(CANDIDATES).map(|(node, _)| Channel::of(&node)));
    }
    for (function, _) in landing.ranked(&[Kind::Function]).take(FUNCTIONS) {
        channels.extend(linker.raised_by(&function).into_iter().map(|(channel, _)| channel));
        let lines =
            linker.mentions_of(&function).into_iter().flat_map(|mention| mention.lines).unique();
        channels.extend(
            lines
                .filter_map(|line| linker.subscription(&function, line))
                .map(|(channel, _)| channel),
        );
    }
    let identity =
        |channel: &Channel| (channel.name.clone(), channel.record.as_ref().map(Node::key));
    let named = channels
        .into_iter()
        .unique_by(identity)
        .filter(|channel| landing.strength(&channel.name) > 0.0);
    let fits = named.map(|channel| (fit(&channel, landing), channel)).filter(|(fit, _)| *fit > 0.0);
    let fits = fits.sorted_by(|a, b| b.0.total_cmp(&a.0)).take(MAX_EVENTS).collect_vec();
    for (fit, channel) in &fits {
        tell(channel, (fit / fits[0].0).powi(3), landing, drafts);
    }
}

/// How well an event fits the question, by its name and by the code at both of its ends.
fn fit(channel: &Channel, landing: &Landing<'_>) -> f32 {
    let traffic = landing.linker.traffic(channel);
    let is_declared = channel.record.as_ref().is_some_and(|record| record.kind == Kind::Event);
    if traffic.listeners.is_empty() && !is_declared {
        return 0.0;
    }
    let mut cover = landing.terms.cover(&channel.name);
    channel.record.iter().for_each(|record| cover.merge(&landing.cover(record), 1.0));
    let own = landing.share(cover.total());
    traffic
        .raisers
        .iter()
        .take(MAX_RAISERS)
        .for_each(|site| cover.merge(&landing.cover(&site.node), 0.8));
    let score = channel.record.as_ref().map_or(own, |record| landing.score(record));
    let is_heard = if traffic.listeners.is_empty() { 0.6 } else { 1.0 };
    (own + landing.share(cover.total()) + 0.3 * score) * is_heard
}

fn tell(channel: &Channel, worth: f32, landing: &Landing<'_>, drafts: &mut Drafts) {
    let (linker, name) = (landing.linker, &channel.name);
    let traffic = linker.traffic(channel);
    if let Some(record) = &channel.record {
        let remark = format!("has {}", counted(traffic.listeners.len(), "known listener"));
        drafts.add(record, worth).remark(remark);
    }
    let doubt = |site: &Site| if site.is_sure { "" } else { "possibly " };
    for site in traffic.raisers.iter().take(MAX_RAISERS) {
        let remark = format!("{}raises {name}", doubt(site));
        drafts.add(&site.node, worth * 0.7).remark(remark).pin(site.line, 0.7);
    }
    for (site, rank) in traffic.listeners.iter().take(MAX_LISTENERS).zip(0..) {
        let worth = worth * 0.98_f32.powi(rank);
        let connected = place(&site.node, site.line, linker);
        match &site.handler {
            Some(handler) => {
                let remark = format!("{}on {name}, connected at {connected}", doubt(site));
                let draft = drafts.add(handler, worth).with_detail(0.25);
                // One function may be subscribed in several places, or to several events.
                if draft.remark.is_empty() {
                    draft.remark = remark;
                } else if draft.remark != remark {
                    draft.notes.push((format!("also {remark}"), 1.0));
                }
            }
            None => {
                let draft = drafts
                    .add(&site.node, worth)
                    .remark(format!("{}listens to {name}", doubt(site)));
                draft.pin(site.line, 0.9);
                // The handler is written in place.
                let lines = linker.graph.lines(site.node.version());
                let indent = |line: u32| lines.get(line).len() - lines.get(line).trim_start().len();
                let inner = site.line.into_iter().flat_map(|first| {
                    (first + 1..first + 4).take_while(move |line| indent(*line) > indent(first))
                });
                for (line, share) in inner.zip([0.6, 0.35, 0.25]) {
                    draft.pin(Some(line), share);
                }
            }
        }
    }
}
