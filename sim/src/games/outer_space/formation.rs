//! Which type of planet forms in a zone.

use super::accretion::Zone;
use super::star::Star;
use crate::prelude::*;

choice! {
    /// The kinds of planet. The kind decides size, minerals and environment.
    pub enum PlanetType {
        Asteroid = "asteroid", GasGiant = "gas_giant", Rock = "rock", Cold = "cold",
        Desert = "desert", Hostile = "hostile", Marginal = "marginal", Terrestrial = "terrestrial",
    }
}

choice! {
    /// A zone, with the kind of star where that matters.
    pub enum Table {
        Inner = "inner", MiddleSunlike = "middle_sunlike", Middle = "middle",
        OuterDim = "outer_dim", Outer = "outer",
    }
}

parameters! {
    pub struct Formation in "formation" {
        /// How common each type is in a zone. Sunlike is class F, G or K; dim is a dwarf, a neutron star or a black hole.
        weight: Per<Table, Per<PlanetType, f64>> = &[
            &[5.0, 5.0, 50.0, 0.0, 10.0, 30.0, 0.0, 0.0],
            &[10.0, 5.0, 10.0, 0.0, 20.0, 25.0, 20.0, 10.0],
            &[10.0, 5.0, 10.0, 0.0, 20.0, 55.0, 0.0, 0.0],
            &[15.0, 60.0, 5.0, 15.0, 5.0, 0.0, 0.0, 0.0],
            &[15.0, 60.0, 5.0, 10.0, 5.0, 5.0, 0.0, 0.0],
        ] => range(0, 100, "weight").source(design());
    }
}

impl PlanetType {
    /// Whether it counts as a place to settle: marginal and terrestrial planets do.
    pub fn is_habitable(self) -> bool {
        matches!(self, Self::Marginal | Self::Terrestrial)
    }
}

impl Formation {
    pub fn check(&self) -> Result<(), Conflict> {
        let is_empty = |row: &Per<PlanetType, f64>| row.rows().iter().all(|&weight| weight == 0.0);
        match self.weight.rows().iter().position(is_empty) {
            None => Ok(()),
            Some(table) => Err(Conflict(format!(
                "Every `formation.weight.{}` is 0: give some type of planet a weight.",
                Table::NAMES[table]
            ))),
        }
    }

    pub fn planet_type(&self, star: Star, zone: Zone, dice: &mut Dice) -> PlanetType {
        let table = match zone {
            Zone::Inner => Table::Inner,
            Zone::Middle if star.is_sunlike() => Table::MiddleSunlike,
            Zone::Middle => Table::Middle,
            Zone::Outer if star.is_dim() => Table::OuterDim,
            Zone::Outer => Table::Outer,
        };
        dice.weighted(|kind| self.weight[table][kind]).unwrap_or_default()
    }
}
