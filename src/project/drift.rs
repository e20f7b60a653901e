//! Lists the claims of design documents, each with what the game has to say about it.

use serde::{Deserialize, Serialize};

use super::{AskOptions, Audience, Project};
use crate::answer::{self, Evidence};
use crate::link::{Claim, Fact, Linker, Node, is_design_document, numbers_in};
use crate::record::{Kind, path};
use crate::util::error::{Error, Result};
use crate::util::text::{one_line, printable};

/// So many claims are listed by default. Finding the evidence for each takes a search.
const DEFAULT_LIMIT: usize = 20;
const MAX_EVIDENCE: usize = 5;
/// Text shows this much of it, unless there is only one claim.
const SHOWN_EVIDENCE: usize = 2;
/// A model is shown this much.
const MODEL_EVIDENCE: usize = 10;
const MAX_CLAIM_CHARS: usize = 2000;

/// Which claims to check.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Claims {
    /// Those of every design document.
    All,
    /// Those of the document, section or folder that a handle names.
    In(String),
    /// One sentence.
    Sentence(String),
}

/// Whether the game is as a claim says.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    /// The game has something else.
    Differs,
    /// The game has nothing of the sort.
    Absent,
    /// The evidence does not settle it.
    Unsure,
    /// The game has what the claim says.
    Agrees,
}

/// One claim with its verdict.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct CheckedClaim {
    /// The sentence or the cells, as the document has them.
    pub says: String,
    /// The document.
    pub path: Option<String>,
    /// The headings above the claim.
    pub at: Option<String>,
    /// The claim's line, in a text file.
    pub line: Option<u32>,
    /// Whether the game is as the claim says.
    pub verdict: Verdict,
    /// Why, if a model gave the verdict.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// What the game has, best first.
    pub evidence: Vec<Evidence>,
}

/// What `drift` found. It serializes to what `drift --json` prints.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct DriftReport {
    /// How many claims there are, on all pages.
    pub total: usize,
    /// What else the reader should know.
    pub notes: Vec<String>,
    /// The claims on this page. Those that are known to differ come first, and those that are known
    /// to agree last.
    pub results: Vec<CheckedClaim>,
    #[serde(skip)]
    offset: usize,
}

impl Project {
    /// Finds claims and their evidence, and gives a verdict only where the match is exact.
    pub fn drift(&self, claims: &Claims, options: &AskOptions) -> Result<DriftReport> {
        self.with_linker(options, |linker| {
            let mut results: Vec<CheckedClaim> = match claims {
                Claims::Sentence(text)
                    if !text.contains(char::is_alphanumeric)
                        || text.chars().count() > MAX_CLAIM_CHARS =>
                {
                    return Err(Error::new(
                        "bad-argument",
                        format!("a claim is a sentence of at most {MAX_CLAIM_CHARS} characters"),
                    ));
                }
                Claims::Sentence(text) => {
                    vec![CheckedClaim::of(text.clone(), linker.fact_of_sentence(text), linker)]
                }
                Claims::All | Claims::In(_) => {
                    let placed = |Claim { says, holder, line, exact }: Claim| CheckedClaim {
                        path: Some(holder.path.clone()),
                        at: holder.at.clone(),
                        line,
                        ..CheckedClaim::of(says, exact, linker)
                    };
                    self.documents(claims, linker)?
                        .iter()
                        .flat_map(|part| linker.claims_in(part))
                        .map(placed)
                        .collect()
                }
            };
            results.sort_by_cached_key(|claim| (claim.verdict, numbers_in(&claim.says).is_empty()));
            let (total, limit) = (results.len(), options.limit.unwrap_or(DEFAULT_LIMIT));
            let page = results.into_iter().skip(options.offset).take(if limit == 0 {
                total
            } else {
                limit
            });
            let mut report = DriftReport {
                total,
                results: page.collect(),
                offset: options.offset,
                notes: answer::stale_files(linker),
            };
            if report.results.iter().any(|claim| claim.verdict == Verdict::Unsure) {
                let index = self.vectors.search_index(linker.graph.snapshot)?;
                for claim in
                    report.results.iter_mut().filter(|claim| claim.verdict == Verdict::Unsure)
                {
                    claim.evidence =
                        answer::evidence(&claim.words(), MAX_EVIDENCE, &index, linker)?;
                }
                report.notes.extend(index.notes());
            }
            Ok(report)
        })
    }

    /// Returns what a model may be shown about a claim when `words` are searched for, or `None` if
    /// the claim's own document is private.
    pub(crate) fn evidence_for_model(
        &self,
        claim: &CheckedClaim,
        words: &str,
    ) -> Result<Option<Vec<Evidence>>> {
        let options =
            AskOptions { audience: Audience::Model, no_sync: true, ..AskOptions::default() };
        self.with_linker(&options, |linker| {
            if claim.path.as_ref().is_some_and(|path| linker.graph.at_path(path).is_none()) {
                return Ok(None);
            }
            let index = self.vectors.search_index(linker.graph.snapshot)?;
            Ok(Some(answer::evidence(words, MODEL_EVIDENCE, &index, linker)?))
        })
    }

    /// The documents, or the parts of them, whose claims are meant.
    fn documents(&self, claims: &Claims, linker: &Linker<'_>) -> Result<Vec<Node>> {
        let in_folder = |folder: Option<&Node>| -> Vec<Node> {
            let files = linker.graph.files().into_iter().filter(is_design_document);
            let files = files.filter_map(|file| linker.graph.node((file.version, 0)));
            files
                .filter(|file| {
                    folder.is_none_or(|folder| {
                        folder.path == path::ROOT || path::is_inside(&file.path, &folder.path)
                    })
                })
                .collect()
        };
        let Claims::In(handle) = claims else { return Ok(in_folder(None)) };
        match self.only_match(handle, None, linker)? {
            folder if folder.kind == Kind::Folder => Ok(in_folder(Some(&folder))),
            part if part.file().format.is_document() => Ok(vec![part]),
            other => Err(Error::new("bad-argument", format!("{} is no document", other.id))
                .hint("name a Word, Markdown or PDF file, or give one sentence with --claim")),
        }
    }
}

impl CheckedClaim {
    fn of(says: String, exact: Option<Fact>, linker: &Linker<'_>) -> CheckedClaim {
        let verdict = exact.as_ref().map_or(Verdict::Unsure, |fact| {
            if fact.agrees { Verdict::Agrees } else { Verdict::Differs }
        });
        let evidence = exact.iter().map(|fact| Evidence::of_fact(fact, linker)).collect();
        CheckedClaim { says, path: None, at: None, line: None, verdict, reason: None, evidence }
    }

    /// The claim after its heading, which often names what the sentence calls "it".
    pub(crate) fn words(&self) -> String {
        let heading = self.at.as_deref().and_then(|at| at.rsplit('›').next());
        [heading.unwrap_or_default(), &self.says].join(" ").trim().to_owned()
    }
}

impl Verdict {
    /// The verdict as JSON and text have it.
    pub fn as_str(self) -> &'static str {
        match self {
            Verdict::Differs => "differs",
            Verdict::Absent => "absent",
            Verdict::Unsure => "unsure",
            Verdict::Agrees => "agrees",
        }
    }
}

impl DriftReport {
    /// Returns each claim with its place, its verdict and its best evidence.
    pub fn describe(&self) -> String {
        let at_line = |line: Option<u32>| line.map(|line| format!(":{line}")).unwrap_or_default();
        let mut lines = Vec::new();
        for claim in &self.results {
            let heading = claim
                .at
                .as_ref()
                .filter(|_| claim.line.is_none())
                .map(|at| format!(" › {}", one_line(at, 80)));
            let place = [
                claim.path.clone().unwrap_or_default(),
                at_line(claim.line),
                heading.unwrap_or_default(),
            ]
            .concat();
            lines.push(
                format!("{:8}“{}”  {place}", claim.verdict.as_str(), one_line(&claim.says, 400))
                    .trim_end()
                    .to_owned(),
            );
            lines.extend(claim.reason.iter().map(|reason| format!("  {reason}")));
            let shown = claim.evidence.iter().take(if self.total == 1 {
                MAX_EVIDENCE
            } else {
                SHOWN_EVIDENCE
            });
            lines.extend(shown.map(|own| {
                format!("  {}  {}  {}{}", own.label, own.value, own.path, at_line(own.line))
            }));
            lines.extend(
                claim
                    .evidence
                    .is_empty()
                    .then(|| "  Nothing in the code or data fits it.".to_owned()),
            );
        }
        let next = self.offset + self.results.len();
        lines.extend(
            (self.total == 0).then(|| "No document states a number or names a feature.".to_owned()),
        );
        lines.extend(
            (next < self.total)
                .then(|| format!("… {} more: use --offset {next}", self.total - next)),
        );
        lines.extend(self.notes.iter().map(|note| format!("! {note}")));
        printable(&(lines.join("\n") + "\n"))
    }
}
