//! Strategic resources and diseases, added to systems that already exist.

use super::disc::{Disc, Place};
use super::system::System;
use crate::prelude::*;

parameters! {
    pub struct Resources in "strategic" {
        /// Kinds of strategic resource. Each has a ring of its own.
        kinds: u32 = 8 => range(0, 16, "kinds").source(design());
        /// Systems that hold each kind.
        copies: u32 = 3 => range(0, 16, "systems").source(assumed("few enough to fight over"));
        /// The band that those rings divide, in shares of the galaxy's radius.
        band: Span<f64> = (0.2, 0.9) => share().source(assumed("from near the core to past the homes"));
    }

    pub struct Diseases in "disease" {
        /// Kinds of disease, all of them the mutant so far. Each has a ring of its own.
        kinds: u32 = 8 => range(0, 16, "kinds").source(design());
        /// Systems that hold each kind.
        copies: u32 = 1 => range(0, 16, "systems").source(assumed("leaves most habitable systems healthy"));
        /// The band that those rings divide, in shares of the galaxy's radius.
        band: Span<f64> = (0.2, 0.9) => share().source(assumed("as for the resources"));
    }
}

/// A system on the map.
#[derive(Clone, Debug)]
pub struct Site {
    pub place: Place,
    pub system: System,
    /// The kind, from 0.
    pub resource: Option<u32>,
    pub disease: Option<u32>,
}

impl Resources {
    pub fn scatter(&self, sites: &mut [Site], disc: &Disc, seed: u64) {
        let dice = Dice::new(seed, const { Stream::named("strategic") });
        let mut hosts = hosts(sites, |system| !system.planets.is_empty());
        for (kind, spot) in spots(self.kinds, self.copies, self.band, disc, dice) {
            let Some(site) = take_nearest(&mut hosts, spot) else { break };
            sites[site].resource = Some(kind);
        }
    }
}

impl Diseases {
    pub fn scatter(&self, sites: &mut [Site], disc: &Disc, seed: u64) {
        let dice = Dice::new(seed, const { Stream::named("disease") });
        let mut hosts = hosts(sites, System::is_habitable);
        for (kind, spot) in spots(self.kinds, self.copies, self.band, disc, dice) {
            let Some(site) = take_nearest(&mut hosts, spot) else { break };
            sites[site].disease = Some(kind);
        }
    }
}

fn hosts(sites: &[Site], suits: impl Fn(&System) -> bool) -> Vec<(usize, Place)> {
    let suitable = sites.iter().enumerate().filter(|(_, site)| suits(&site.system));
    suitable.map(|(index, site)| (index, site.place)).collect()
}

/// Each kind's copies stand evenly around its ring, from a random bearing.
fn spots(
    kinds: u32,
    copies: u32,
    band: Span<f64>,
    disc: &Disc,
    mut dice: Dice,
) -> impl Iterator<Item = (u32, Place)> {
    (0..kinds).flat_map(move |kind| {
        let out = band.at(f64::from(kind).midpoint(f64::from(kind + 1)) / f64::from(kinds));
        let bearing = dice.roll().unit();
        (0..copies)
            .map(move |copy| (kind, disc.place(out, bearing + f64::from(copy) / f64::from(copies))))
    })
}

fn take_nearest(hosts: &mut Vec<(usize, Place)>, spot: Place) -> Option<usize> {
    let (nearest, _) = spot.nearest(hosts.iter().map(|&(_, place)| place).enumerate())?;
    Some(hosts.swap_remove(nearest).0)
}
