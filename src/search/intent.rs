//! Detects what kind of record a question asks for, from cue words in it.

use crate::record::Kind;
use crate::util::words;

/// A kind of result that a question asks for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Intent {
    Code,
    Data,
    Levels,
    Documents,
    Tests,
}

const CUES: [(Intent, &str); 5] = [
    (
        Intent::Code,
        "code function method class script logic implement 代码 函数 方法 脚本 逻辑 实现",
    ),
    (
        Intent::Data,
        "table row column sheet config configure tune tweak stats 表格 配表 配置 数值 多少",
    ),
    (Intent::Levels, "level scene map prefab placed 关卡 场景 地图 预制"),
    (
        Intent::Documents,
        "doc document documentation design readme guide why 文档 策划 设计 说明 为什么",
    ),
    (Intent::Tests, "test example sample benchmark 测试 示例"),
];

impl Intent {
    /// Returns every intent that has a cue word in the question.
    pub fn all_in(question: &str) -> Vec<Intent> {
        let stems: Vec<String> = question
            .split(|c: char| !c.is_ascii_alphabetic())
            .flat_map(words::parts)
            .map(|word| words::stem(&word))
            .collect();
        let is_cued = |cue: &str| {
            if cue.is_ascii() { stems.contains(&words::stem(cue)) } else { question.contains(cue) }
        };
        CUES.into_iter()
            .filter(|(_, cues)| cues.split(' ').any(is_cued))
            .map(|(intent, _)| intent)
            .collect()
    }

    /// Whether records of this kind are what the intent asks for. Tests are not a kind, so that
    /// intent only removes the penalty on tests.
    pub fn is_met_by(self, kind: Kind) -> bool {
        match self {
            Intent::Code => matches!(kind, Kind::Type | Kind::Function),
            Intent::Data => {
                matches!(kind, Kind::Table | Kind::Row | Kind::Column | Kind::Entry | Kind::Asset)
            }
            Intent::Levels => matches!(kind, Kind::Level | Kind::Object),
            Intent::Documents => kind == Kind::Section,
            Intent::Tests => false,
        }
    }
}
