//! The names of earlier releases.
#![allow(deprecated, missing_docs)]

use crate::nnue::{Network, WdlModel};
use crate::{ResourceError, Searcher};

#[deprecated = "renamed to `PvLine`"]
pub type Line = crate::PvLine;
#[deprecated = "renamed to `SearchResult`"]
pub type Conclusion = crate::SearchResult;
#[deprecated = "renamed to `SearchStats`"]
pub type Effort = crate::SearchStats;
#[deprecated = "renamed to `HASH_MEGABYTES`"]
pub const TABLE_MEGABYTES: usize = crate::bench::HASH_MEGABYTES;

#[deprecated = "renamed to `nnue`"]
pub mod network {
    // A type alias could not stand for a tuple struct's constructor.
    pub use crate::nnue::{WdlModel as OddsModel, output_bucket as stage, *};

    #[deprecated = "renamed to `nnue::Perspective`"]
    pub type View = Perspective;
    #[deprecated = "renamed to `nnue::Wdl`"]
    pub type Odds = Wdl;
    #[deprecated = "renamed to `nnue::KING_BUCKETS`"]
    pub const ZONES: usize = KING_BUCKETS;
    #[deprecated = "renamed to `nnue::OUTPUT_BUCKETS`"]
    pub const STAGES: usize = OUTPUT_BUCKETS;
}

impl Network {
    #[deprecated = "renamed to `wdl_model`"]
    pub fn odds(&self) -> WdlModel {
        self.wdl_model()
    }
}

impl Searcher {
    #[deprecated = "renamed to `resize_tt`"]
    pub fn resize_table(&mut self, megabytes: usize) -> Result<(), ResourceError> {
        self.resize_tt(megabytes)
    }
}

/// Each renamed tunable's former option, and its present one.
pub(crate) const TUNABLE_NAMES: &[(&str, &str)] = &[
    ("reverse_futility_depth", "rfp_depth"),
    ("null_move_depth", "nmp_depth"),
    ("null_move_reduction", "nmp_reduction"),
    ("null_move_depth_divisor", "nmp_depth_divisor"),
    ("null_move_lead_divisor", "nmp_eval_divisor"),
    ("null_move_lead_limit", "nmp_eval_limit"),
    ("null_move_verification_depth", "nmp_verification_depth"),
    ("probcut_table_margin", "probcut_tt_margin"),
    ("unknown_node_depth", "iir_depth"),
    ("quiescence_moves", "qsearch_moves"),
    ("quiescence_futility_margin", "qsearch_futility_margin"),
    ("quiescence_exchange_margin", "qsearch_see_margin"),
    ("reduction_depth", "lmr_depth"),
    ("reduction_base", "lmr_base"),
    ("reduction_growth", "lmr_growth"),
    ("reduction_noisy", "lmr_noisy"),
    ("reduction_principal", "lmr_tt_pv"),
    ("reduction_cut_node", "lmr_cut_node"),
    ("reduction_worsening", "lmr_not_improving"),
    ("reduction_check", "lmr_check"),
    ("reduction_noisy_hash_move", "lmr_noisy_tt_move"),
    ("reduction_refuted_siblings", "lmr_cutoff_count"),
    ("reduction_failed_low", "lmr_failed_low"),
    ("reduction_improvement", "lmr_alpha_raise"),
    ("reduction_doubt", "lmr_complexity"),
    ("reduction_well_known", "lmr_tt_depth"),
    ("reduction_history_divisor", "lmr_history_divisor"),
    ("second_look_bonus_percent", "re_search_bonus_percent"),
    ("victim_order_weight", "mvv_weight"),
];
