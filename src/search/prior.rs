//! How likely a record is to be an answer, whatever its words are.

use super::index::RankFeatures;
use super::intent::Intent;
use super::question::Question;
use crate::record::{Kind, Origin};

/// The factor for the kind of record that a question asks for. No other factor is above 1.
const INTENT_FACTOR: f32 = 1.4;

/// Returns the weight of a match on the whole name. Many fields share a name with the one type or
/// function that the user means.
pub fn naming_share(features: RankFeatures) -> f32 {
    match features.kind {
        _ if features.is_secondary => 0.6,
        Kind::Type => 1.0,
        Kind::Field | Kind::Folder | Kind::Namespace | Kind::File => 0.6,
        kind if kind.is_placed() => 0.6,
        _ => 0.85,
    }
}

/// Returns the factor that a record's kind and origin apply to its score.
pub fn prior(features: RankFeatures, question: &Question) -> f32 {
    let (intents, is_name) = (&question.intents, question.is_name && question.text.is_ascii());
    let of_kind = match features.kind {
        _ if features.is_media => 0.6,
        Kind::File => 0.95,
        Kind::Object | Kind::Asset => 0.9,
        Kind::Type if !is_name => 0.85,
        Kind::Entry if is_name => 0.7,
        Kind::Column => 0.7,
        Kind::Field => 0.6,
        Kind::Folder | Kind::Namespace | Kind::Layer | Kind::Component => 0.5,
        _ => 1.0,
    };
    let factors = [
        (
            !features.is_media && intents.iter().any(|intent| intent.is_met_by(features.kind)),
            INTENT_FACTOR,
        ),
        (features.origin != Origin::Own, 0.5),
        (features.is_test && !intents.contains(&Intent::Tests), 0.6),
        (features.is_secondary, 0.6),
        (features.is_raw, 0.85),
    ];
    factors
        .into_iter()
        .filter(|(applies, _)| *applies)
        .fold(of_kind, |prior, (_, factor)| prior * factor)
}

/// Returns the highest factor that [`prior`] can give.
pub fn max_prior(question: &Question) -> f32 {
    if question.intents.is_empty() { 1.0 } else { INTENT_FACTOR }
}
