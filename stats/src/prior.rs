//! What is believed of a patch before any game is played.

use std::f64::consts::{FRAC_2_PI, LN_2, PI};
use std::fmt;
use std::str::FromStr;

use serde::{Serialize, Serializer};

use crate::numeric::{gauss_legendre, ln_normal_cdf, ln_normal_density, panels};
use crate::{InvalidValue, require};

/// A skew-normal distribution of Elo. Without skew it is normal, with `location` as its mean and
/// `scale` as its standard deviation.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SkewNormal {
    location: f64,
    scale: f64,
    skew: f64,
}

impl SkewNormal {
    /// `normal:0,3` and `normal:-2,3`: small patches to a mature engine.
    pub const SMALL_PATCHES: [Self; 2] = [
        Self { location: 0.0, scale: 3.0, skew: 0.0 },
        Self { location: -2.0, scale: 3.0, skew: 0.0 },
    ];
    pub(crate) const MAX_LOCATION: f64 = 1000.0;
    pub(crate) const MIN_SCALE: f64 = 0.01;
    pub(crate) const MAX_SCALE: f64 = 1000.0;
    const MAX_SKEW: f64 = 100.0;
    /// Scales either side of the location beyond which there is no mass to speak of.
    const REACH: f64 = 10.0;

    /// Checks that the location is within ±1000, the scale from 0.01 to 1000, and the skew
    /// within ±100.
    pub fn new(location: f64, scale: f64, skew: f64) -> Result<Self, InvalidValue> {
        require(location.abs() <= Self::MAX_LOCATION, InvalidValue::PriorLocation)?;
        let scales = Self::MIN_SCALE..=Self::MAX_SCALE;
        require(scales.contains(&scale), InvalidValue::PriorScale)?;
        require(skew.abs() <= Self::MAX_SKEW, InvalidValue::PriorSkew)?;
        Ok(Self { location, scale, skew })
    }

    /// The location, scale and skew.
    pub fn parameters(self) -> (f64, f64, f64) {
        (self.location, self.scale, self.skew)
    }

    /// The mean Elo.
    pub fn mean(self) -> f64 {
        self.location + self.scale * Self::standard_mean(self.skew)
    }

    /// The standard deviation in Elo.
    pub fn deviation(self) -> f64 {
        self.scale * (1.0 - Self::standard_mean(self.skew).powi(2)).sqrt()
    }

    /// The density per Elo.
    pub fn density(self, elo: f64) -> f64 {
        self.ln_density(elo).exp()
    }

    /// The share of patches worth more than `elo`.
    pub fn mass_above(self, elo: f64) -> f64 {
        self.masses(&[elo]).filter(|&(x, _)| x > elo).fold(0.0, |sum, (_, mass)| sum + mass)
    }

    /// The mean at location 0 and scale 1.
    pub(crate) fn standard_mean(skew: f64) -> f64 {
        FRAC_2_PI.sqrt() * skew / skew.hypot(1.0)
    }

    pub(crate) fn ln_density(self, elo: f64) -> f64 {
        let z = (elo - self.location) / self.scale;
        let lean = if self.skew == 0.0 { 0.0 } else { LN_2 + ln_normal_cdf(self.skew * z) };
        ln_normal_density(z) + lean - self.scale.ln()
    }

    pub(crate) fn range(self) -> (f64, f64) {
        (self.location - Self::REACH * self.scale, self.location + Self::REACH * self.scale)
    }

    /// Where to cut an integral so that it follows the cliff of a strongly skewed density.
    pub(crate) fn cliff(self) -> impl Iterator<Item = f64> {
        let cuts = [-6.0, -2.0, 0.0, 2.0, 6.0].into_iter().filter(move |_| self.skew.abs() > 2.0);
        cuts.map(move |widths| self.location + widths * self.scale / self.skew)
    }

    /// The distribution as point masses, for averaging a function that is smooth between `cuts`.
    pub(crate) fn masses(self, cuts: &[f64]) -> impl Iterator<Item = (f64, f64)> + use<> {
        let cuts: Vec<f64> = cuts.iter().copied().chain(self.cliff()).collect();
        let points = panels(self.range(), 16, &cuts).into_iter().flat_map(gauss_legendre);
        points.map(move |(elo, weight)| (elo, weight * self.density(elo)))
    }
}

impl fmt::Display for SkewNormal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { location, scale, skew } = *self;
        if skew == 0.0 {
            write!(f, "normal:{location},{scale}")
        } else {
            write!(f, "skew:{location},{scale},{skew}")
        }
    }
}

impl FromStr for SkewNormal {
    type Err = InvalidValue;

    /// Reads `normal:MEAN,SD` or `skew:LOCATION,SCALE,SKEW`.
    fn from_str(text: &str) -> Result<Self, InvalidValue> {
        match text.parse() {
            Ok(EloPrior::SkewNormal(prior)) => Ok(prior),
            Ok(_) | Err(InvalidValue::EloPriorSyntax) => Err(InvalidValue::PriorSyntax),
            Err(error) => Err(error),
        }
    }
}

/// A Cauchy distribution of Elo. Half of it lies within one scale of the centre, and its tails are
/// so heavy that it gives way smoothly to games that show a large difference.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cauchy {
    centre: f64,
    scale: f64,
}

impl Cauchy {
    /// Checks that the centre is within ±1000, and the scale from 0.01 to 1000.
    pub fn new(centre: f64, scale: f64) -> Result<Self, InvalidValue> {
        SkewNormal::new(centre, scale, 0.0).map(|_| Self { centre, scale })
    }

    pub(crate) fn centre(self) -> f64 {
        self.centre
    }

    /// Where to cut an integral so that it follows both the peak and the tails.
    pub(crate) fn cuts(self) -> impl Iterator<Item = f64> {
        let offsets = (-1..20).map(move |power| self.scale * 2_f64.powi(power));
        offsets.flat_map(|offset| [-offset, offset]).chain([0.0]).map(move |x| self.centre + x)
    }
}

/// What is believed of a difference in Elo before any game is played.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum EloPrior {
    /// Every difference is as likely as any other, as the usual figures assume.
    Flat,
    /// Differences far from the usual do not happen.
    SkewNormal(SkewNormal),
    /// Differences far from the usual are rare.
    Cauchy(Cauchy),
}

impl EloPrior {
    /// `cauchy:0,3`: half of all patches are within ±3 Elo, and a tenth beyond ±19.
    pub const ANY_PATCH: Self = Self::Cauchy(Cauchy { centre: 0.0, scale: 3.0 });

    /// The density per Elo. That of the flat prior is 1.
    pub fn density(self, elo: f64) -> f64 {
        self.ln_density(elo).exp()
    }

    /// The range in which the density is worth plotting, unless it is flat.
    pub fn bulk(self) -> Option<[f64; 2]> {
        match self {
            Self::Flat => None,
            Self::SkewNormal(prior) => {
                Some([-3.0, 3.0].map(|z| prior.mean() + z * prior.deviation()))
            }
            Self::Cauchy(prior) => Some([-5.0, 5.0].map(|z| prior.centre + z * prior.scale)),
        }
    }

    pub(crate) fn ln_density(self, elo: f64) -> f64 {
        match self {
            Self::Flat => 0.0,
            Self::SkewNormal(prior) => prior.ln_density(elo),
            Self::Cauchy(Cauchy { centre, scale }) => {
                -(PI * (scale + (elo - centre).powi(2) / scale)).ln()
            }
        }
    }
}

impl fmt::Display for EloPrior {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Flat => f.write_str("flat"),
            Self::SkewNormal(prior) => prior.fmt(f),
            Self::Cauchy(Cauchy { centre, scale }) => write!(f, "cauchy:{centre},{scale}"),
        }
    }
}

impl FromStr for EloPrior {
    type Err = InvalidValue;

    /// Reads `flat`, `cauchy:CENTRE,SCALE`, `normal:MEAN,SD` or `skew:LOCATION,SCALE,SKEW`.
    fn from_str(text: &str) -> Result<Self, InvalidValue> {
        let (kind, list) = text.split_once(':').unwrap_or((text, ""));
        let numbers: Result<Vec<f64>, _> = list.split(',').map(|n| n.trim().parse()).collect();
        match (kind.trim().to_ascii_lowercase().as_str(), numbers.as_deref()) {
            ("flat", _) if list.is_empty() => Ok(Self::Flat),
            ("cauchy", Ok(&[centre, scale])) => Cauchy::new(centre, scale).map(Self::Cauchy),
            ("normal", Ok(&[mean, sd])) => SkewNormal::new(mean, sd, 0.0).map(Self::SkewNormal),
            ("skew", Ok(&[location, scale, skew])) => {
                SkewNormal::new(location, scale, skew).map(Self::SkewNormal)
            }
            _ => Err(InvalidValue::EloPriorSyntax),
        }
    }
}

impl Serialize for EloPrior {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
