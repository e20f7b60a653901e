//! The kinds of fact that an answer may have, and how much a question leans towards each.
//!
//! Where the question lands decides by itself. Single words tip the balance, since the same weapon
//! may be asked about for its damage or as an example.

use itertools::Itertools;
use serde::Serialize;

use super::landing::Landing;
use crate::record::Kind;
use crate::util::text::is_listed;
use crate::util::words;

/// A kind of fact, with the links that lead to it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Topic {
    /// What runs, in order.
    Flow,
    /// The code that decides something.
    #[default]
    Rule,
    Values,
    /// Who raises an event, and who reacts to it.
    Listeners,
    /// What a document says.
    Design,
    /// How to add one more like an example.
    Recipe,
}

/// For each topic, the words that ask for it and say nothing about the subject, and then the words
/// that hint at it and may be a part of the subject.
const CUES: [(Topic, &str, &str); 6] = [
    (
        Topic::Flow,
        "happen happens happened until trace flow between 经过 流程 过程 发生 一步步 调用链 直到",
        "after once from through then lead leads when chain 之后 以后 然后 到",
    ),
    (
        Topic::Rule,
        "decide decides decided determine determines determined rule rules formula logic blueprint \
         决定 判断 判定 规则 公式 逻辑 蓝图",
        "where calculated computed picks 哪里 在哪 计算",
    ),
    (
        Topic::Values,
        "much many really actually 多少 多久 多大 多远 多快 几",
        "value values default cost price per limit 数值",
    ),
    (
        Topic::Listeners,
        "listen listens listening listeners react reacts respond responds subscribe subscribes \
         subscribed subscribers notified emits emitted broadcasts 监听 订阅 响应 收到",
        "who signal event 谁 事件 通知",
    ),
    (
        Topic::Design,
        "doc docs document documents documentation design designers gdd according supposed \
         implements implemented 文档 策划 设计",
        "say says readme manual spec",
    ),
    (
        Topic::Recipe,
        "add adding another similar third fourth fifth 新增 添加 再加 增加 加一 照着 仿照 参照 类似",
        "new like more one kind touch create support 像 新",
    ),
];

/// Words that frame any question about a game, and name nothing in it.
const FRAMING: &str = "all places place must need needs needed want would anything everything \
    something explain say says work works tell gets get getting code files file it's what's where's \
    i'd they're you your being able e.g onto again actually exactly whether lead leads take takes \
    one kind touch like alongside checklist";
/// Words that stand before the example in a question about adding something.
const COMPARING: &str =
    "like alongside beside besides way similar copy 像 照着 参照 仿照 类似 模仿";
const AUXILIARIES: &str = "do does did is are was were can could would should will to come exactly";

/// What a question's words say about the answer that it wants.
pub struct Leanings {
    /// The question without the words that only ask.
    pub subject: String,
    /// The words that name an example, if there are any.
    pub example: String,
    cues: Vec<(Topic, f32)>,
}

impl Leanings {
    /// Reads a question.
    pub fn of(question: &str) -> Leanings {
        let lower = question.to_lowercase();
        let words = lower.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').collect_vec();
        let count = |cues: &str| {
            let is_there =
                |cue: &&str| if cue.is_ascii() { words.contains(cue) } else { lower.contains(cue) };
            cues.split_whitespace().filter(is_there).count() as f32
        };
        // "How far" asks for an amount, and "how does" for a way.
        let after_how = words.iter().tuple_windows().find(|(word, _)| **word == "how");
        let is_amount = after_how.map(|(_, next)| !is_listed(AUXILIARIES, next));
        let cue = |(topic, asks, hints): (Topic, &str, &str)| {
            let opens = topic == Topic::Rule && words.first() == Some(&"where");
            let asks =
                count(asks) + f32::from(opens || topic == Topic::Values && is_amount == Some(true));
            let hints = count(hints) + f32::from(topic == Topic::Flow && is_amount == Some(false));
            (topic, asks.min(1.5) + 0.4 * hints.min(3.0))
        };
        Leanings {
            subject: subject(question),
            example: example(question),
            cues: CUES.map(cue).into(),
        }
    }

    /// Returns the topics that are worth following, each with its weight, in the order of telling.
    pub fn weights(&self, landing: &Landing<'_>) -> Vec<(Topic, f32)> {
        const VALUES: [Kind; 8] = [
            Kind::Row,
            Kind::Asset,
            Kind::Entry,
            Kind::Table,
            Kind::Column,
            Kind::Field,
            Kind::Component,
            Kind::Object,
        ];
        let landed =
            |kinds: &[Kind]| landing.ranked(kinds).next().map_or(0.0, |(_, score)| score).powi(2);
        let weigh = |(topic, cue): &(Topic, f32)| {
            // The last three are rarely wanted unasked, and so a word for them says more.
            let (by_landing, strength) = match topic {
                Topic::Flow => (0.45 * landed(&[Kind::Function]).sqrt(), 1.0),
                Topic::Rule => {
                    (0.35 + 0.35 * landed(&[Kind::Function, Kind::Type, Kind::File]), 1.0)
                }
                Topic::Values => (0.2 + 0.5 * landed(&VALUES), 1.0),
                Topic::Listeners => (0.6 * landed(&[Kind::Event]), 1.4),
                Topic::Design => (0.55 * landed(&[Kind::Section]), 1.4),
                Topic::Recipe => (0.0, 1.4),
            };
            (*topic, by_landing + cue * strength * if *cue < 0.5 { 0.6 } else { 1.0 })
        };
        let mut weights =
            self.cues.iter().map(weigh).sorted_by(|a, b| b.1.total_cmp(&a.1)).collect_vec();
        let (first, strongest) = weights[0];
        // The code belongs to any answer, and a document is to be held against it.
        let of_code = match first {
            Topic::Design => 0.7,
            Topic::Recipe => 0.3,
            Topic::Flow | Topic::Rule | Topic::Values | Topic::Listeners => 0.55,
        };
        for (topic, weight) in &mut weights {
            *weight = (*weight / strongest).max(if *topic == Topic::Rule { of_code } else { 0.0 });
        }
        weights.retain(|(topic, weight)| match topic {
            Topic::Recipe => *weight >= 0.6,
            Topic::Flow => *weight >= 0.7,
            Topic::Values | Topic::Listeners | Topic::Design => *weight >= 0.3,
            Topic::Rule => true,
        });
        // A record is told under the first topic that has it, and a flow must have all its steps.
        weights.sort_by_key(|(topic, weight)| *topic != Topic::Flow || *weight < 0.85);
        weights
    }
}

fn subject(question: &str) -> String {
    let asking = || CUES.iter().flat_map(|(_, asks, _)| asks.split_whitespace());
    let rest = asking()
        .filter(|cue| !cue.is_ascii())
        .fold(question.to_owned(), |rest, cue| rest.replace(cue, " "));
    let bare = |word: &str| word.trim_matches(|c: char| !c.is_alphanumeric()).to_lowercase();
    let is_kept = |word: &&str| {
        let bare = bare(word);
        !is_listed(FRAMING, &bare) && !asking().contains(bare.as_str())
    };
    let kept = rest.split_whitespace().filter(is_kept).collect_vec();
    if kept.iter().all(|word| words::is_filler(&bare(word))) {
        question.into()
    } else {
        kept.join(" ")
    }
}

/// The few words after the last comparison, or else after the word that asks for one more.
fn example(question: &str) -> String {
    let lower =
        question.to_ascii_lowercase().replace("next to", "beside ").replace("such as", "like   ");
    let end_of = |mark: &str| {
        let mark = if mark.is_ascii() { format!(" {mark} ") } else { mark.to_owned() };
        lower.rfind(&mark).map(|at| at + mark.len())
    };
    let last = |marks: &str| marks.split(' ').filter_map(end_of).max();
    let rest = last(COMPARING).or_else(|| last("new another")).map_or("", |at| &question[at..]);
    let clause =
        rest.split(|c: char| ",.?;:(，。？（的那再这".contains(c)).next().unwrap_or_default();
    let words = clause.split_whitespace().skip_while(|word| words::is_filler(word));
    words.take_while(|word| !words::is_filler(word)).take(3).join(" ")
}
