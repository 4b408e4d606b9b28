use crate::EloModel;

/// A setting that is out of range or misspelt, or data that nothing can be fitted to.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message describes its variant")]
pub enum InvalidValue {
    #[error("a draw rate is a share from 0 to 0.9999, such as 0.6 or 60%")]
    DrawRate,
    #[error("expected normal:MEAN,SD or skew:LOCATION,SCALE,SKEW")]
    PriorSyntax,
    #[error("expected flat, cauchy:CENTRE,SCALE, normal:MEAN,SD or skew:LOCATION,SCALE,SKEW")]
    EloPriorSyntax,
    #[error("a prior's centre must be within ±1000 Elo")]
    PriorLocation,
    #[error("a prior's spread must be from 0.01 to 1000 Elo")]
    PriorScale,
    #[error("a prior's skew must be within ±100")]
    PriorSkew,
    #[error("the SPRT's model is logistic or normalized")]
    EloModel,
    #[error("elo0 and elo1 must lie within ±{} {} Elo", .0.largest_hypothesis(), .0)]
    HypothesisRange(EloModel),
    #[error("elo0 must be less than elo1")]
    HypothesisOrder,
    #[error("alpha and beta must be above 0, and together less than 1")]
    ErrorRates,
    #[error("a bar is a share from 0 to 1, such as 0.51, 51% or 1020/2000")]
    Bar,
    #[error("a test has from 1 to 100,000,000 decisive games")]
    DecisiveGames,
    #[error("games per patch must be from 1 to 100,000,000")]
    GamesPerPatch,
    #[error("the power is a chance from 0.5 to under 1")]
    Power,
    #[error("so large a difference leaves no room for so many draws")]
    TooManyDraws,
    #[error("fitting a prior takes at least five tests")]
    TooFewTests,
    #[error("there are no attempts")]
    NoAttempts,
    #[error("times must be from 0 to a billion seconds")]
    AttemptTime,
    #[error("without a correct answer no curve fits")]
    NoCorrectAnswer,
    #[error("every time is zero, so no curve fits")]
    AllTimesZero,
    #[error("expected A,B, such as 0.76,21")]
    CurveSyntax,
    #[error("the accuracy a must be above 0 and at most 1")]
    Accuracy,
    #[error("the mean time b must be above 0 and at most a billion seconds")]
    MeanTime,
    #[error("shares must be from 0 to 1, and times not negative")]
    Shares,
    #[error("least squares needs problems solved at two different times")]
    TooFewTimes,
}

pub fn require(condition: bool, otherwise: InvalidValue) -> Result<(), InvalidValue> {
    if condition { Ok(()) } else { Err(otherwise) }
}
