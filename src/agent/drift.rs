//! Has a model judge the claims of design documents from their evidence. A verdict is kept under a
//! hash of the claim and the evidence, so it holds until either changes.

use itertools::Itertools;
use serde::Deserialize;
use serde_json::json;

use super::Agent;
use crate::answer::Evidence;
use crate::model::llm::{Client, LlmError};
use crate::project::{AskOptions, CheckedClaim, Claims, DriftReport, Project, ReplyCache, Verdict};
use crate::util::error::Result;
use crate::util::text::{counted, one_line};

const PROMPT: &str = "drift-verdict";
const REPLY_TOKENS: u64 = 300;

/// A model's reply.
#[derive(Deserialize)]
struct Judgement {
    verdict: Verdict,
    /// The numbers of the pieces of evidence that decide it, counted from 1.
    cites: Vec<usize>,
    reason: String,
    /// The words that might find better evidence.
    search: String,
}

/// Whether the model may be asked.
#[derive(Clone, Copy, PartialEq)]
enum Spending {
    Allowed,
    Forbidden,
}

struct Judge<'a> {
    spending: Spending,
    project: &'a Project,
    client: &'a Client,
    cache: ReplyCache,
    spent: u64,
    /// Why a claim first went unjudged.
    failure: Option<String>,
}

impl Agent<'_> {
    /// As [`Project::drift`], and has the language model, if one is set, judge the claims that no
    /// exact match settles.
    pub fn drift(&self, claims: &Claims, options: &AskOptions) -> Result<DriftReport> {
        self.judged(claims, Spending::Allowed, options)
    }

    /// As [`Agent::drift`], with only the verdicts that the model has given before.
    pub fn drift_as_judged(&self, claims: &Claims, options: &AskOptions) -> Result<DriftReport> {
        self.judged(claims, Spending::Forbidden, options)
    }

    fn judged(
        &self,
        claims: &Claims,
        spending: Spending,
        options: &AskOptions,
    ) -> Result<DriftReport> {
        let project = self.project;
        let mut report = project.drift(claims, options)?;
        let open: Vec<_> =
            report.results.iter_mut().filter(|claim| claim.verdict == Verdict::Unsure).collect();
        if open.is_empty() {
            return Ok(report);
        }
        let Some(client) = project.llm.client()? else {
            report
                .notes
                .push("no language model is set, so only exact matches get a verdict".into());
            return Ok(report);
        };
        let mut judge = Judge {
            spending,
            project,
            client: &client,
            cache: ReplyCache::of_verdicts(project)?,
            spent: 0,
            failure: None,
        };
        let mut unjudged = 0;
        for claim in open {
            unjudged += usize::from(judge.settle(claim)?.is_none());
        }
        report.notes.extend(judge.failure.map(|cause| {
            format!("the model did not judge {}: {cause}", counted(unjudged, "claim"))
        }));
        report.results.sort_by_key(|claim| claim.verdict);
        Ok(report)
    }
}

impl Judge<'_> {
    /// Gives a claim its verdict, after one more search if the model asks for it. Returns `None` if
    /// the model was not heard.
    fn settle(&mut self, claim: &mut CheckedClaim) -> Result<Option<()>> {
        let Some(mut evidence) = self.project.evidence_for_model(claim, &claim.words())? else {
            self.failure.get_or_insert("a private document is not sent to it".into());
            return Ok(None);
        };
        let Some(mut judgement) = self.ask(claim, &evidence, None)? else { return Ok(None) };
        let words = judgement.search.trim().to_owned();
        let searches_again = judgement.verdict == Verdict::Unsure && !words.is_empty();
        if searches_again {
            let more = self.project.evidence_for_model(claim, &words)?.unwrap_or_default();
            evidence.truncate(evidence.len().div_ceil(2));
            evidence =
                more.into_iter().chain(evidence).unique_by(|piece| piece.id.clone()).collect();
            let Some(second) = self.ask(claim, &evidence, Some(&words))? else { return Ok(None) };
            judgement = second;
        }
        let cited: Vec<Evidence> = judgement
            .cites
            .iter()
            .filter_map(|number| evidence.get(number.checked_sub(1)?))
            .cloned()
            .collect();
        let is_founded = match judgement.verdict {
            Verdict::Agrees | Verdict::Differs => !cited.is_empty(),
            Verdict::Absent => searches_again,
            Verdict::Unsure => true,
        };
        if is_founded {
            (claim.verdict, claim.reason) = (
                judgement.verdict,
                Some(one_line(&judgement.reason, 300)).filter(|reason| !reason.is_empty()),
            );
            let found = std::mem::take(&mut claim.evidence);
            let most = found.len().max(cited.len());
            claim.evidence = cited
                .into_iter()
                .chain(found)
                .unique_by(|piece| piece.id.clone())
                .take(most)
                .collect();
        }
        Ok(Some(()))
    }

    fn ask(
        &mut self,
        claim: &CheckedClaim,
        evidence: &[Evidence],
        searched: Option<&str>,
    ) -> Result<Option<Judgement>> {
        let piece =
            |own: &Evidence| json!({ "label": own.label, "path": own.path, "detail": own.detail });
        let context = json!({ "claim": claim.says, "heading": claim.at, "searched": searched, "evidence": evidence.iter().map(piece).collect_vec() });
        let prompts = self.project.llm.prompts()?;
        let hash = ReplyCache::hash(self.client.model(), &prompts.render(PROMPT, &context)?);
        let kept = self.cache.get(std::slice::from_ref(&hash))?.pop().flatten();
        if let Some(judgement) = kept.and_then(|reply| serde_json::from_str(&reply).ok()) {
            return Ok(Some(judgement));
        } else if self.spending == Spending::Forbidden {
            self.failure.get_or_insert("only `percept drift` asks it".into());
            return Ok(None);
        } else if self.spent > self.project.llm.config.max_tokens {
            self.failure.get_or_insert(
                "`max_tokens` of your config is spent, and another run goes on".into(),
            );
            return Ok(None);
        }
        let properties = json!({
            "reason": { "type": "string", "maxLength": 600 },
            "cites": { "type": "array", "items": { "type": "integer", "minimum": 0 } },
            "verdict": { "type": "string", "enum": ["agrees", "differs", "absent", "unsure"] },
            "search": { "type": "string", "maxLength": 200 },
        });
        let filled = self.client.json(prompts.chat(PROMPT, &context, properties, REPLY_TOKENS)?);
        self.spent += self.client.take_usage().tokens();
        let reply = serde_json::Value::from(filled.properties).to_string();
        match (serde_json::from_str(&reply), filled.failure) {
            (Ok(judgement), _) => self.cache.put(vec![(hash, reply)]).map(|()| Some(judgement)),
            (_, Some(error @ LlmError::Unavailable(_))) => Err(error.into()),
            (Err(cause), failure) => {
                self.failure
                    .get_or_insert(failure.map_or(cause.to_string(), |error| error.to_string()));
                Ok(None)
            }
        }
    }
}
