//! The alien races and their ships.

use super::ship::class_from_0;
use super::{STARFLIGHT_1, STARFLIGHT_3};
use crate::prelude::*;

choice! {
    /// The races that the player can meet in space.
    pub enum Alien {
        Spemin = "spemin", Mechan = "mechan", Elowan = "elowan", Thrynn = "thrynn",
        Veloxi = "veloxi", Gazurtoid = "gazurtoid", Uhlek = "uhlek",
    }
}

choice! {
    pub enum Role { Transport = "transport", Scout = "scout", Warship = "warship" }
}

choice! {
    pub enum Vessel {
        SpeminTransport = "spemin_transport", SpeminScout = "spemin_scout", SpeminWarship = "spemin_warship",
        MechanScout = "mechan_scout",
        ElowanTransport = "elowan_transport", ElowanScout = "elowan_scout", ElowanWarship = "elowan_warship",
        ThrynnTransport = "thrynn_transport", ThrynnScout = "thrynn_scout", ThrynnWarship = "thrynn_warship",
        VeloxiTransport = "veloxi_transport", VeloxiScout = "veloxi_scout", VeloxiWarship = "veloxi_warship",
        GazurtoidScout = "gazurtoid_scout", GazurtoidWarship = "gazurtoid_warship",
        UhlekScout = "uhlek_scout", UhlekWarship = "uhlek_warship",
    }
}

impl Alien {
    /// The race's ship for a role. A race without one sends a scout.
    pub fn vessel(self, role: Role) -> Vessel {
        use Vessel::*;
        let by_role = match self {
            Self::Spemin => [SpeminTransport, SpeminScout, SpeminWarship],
            Self::Mechan => [MechanScout; 3],
            Self::Elowan => [ElowanTransport, ElowanScout, ElowanWarship],
            Self::Thrynn => [ThrynnTransport, ThrynnScout, ThrynnWarship],
            Self::Veloxi => [VeloxiTransport, VeloxiScout, VeloxiWarship],
            Self::Gazurtoid => [GazurtoidScout, GazurtoidScout, GazurtoidWarship],
            Self::Uhlek => [UhlekScout, UhlekScout, UhlekWarship],
        };
        by_role[role.index()]
    }
}

parameters! {
    /// Each row of figures runs: Spemin (3), Mechan, Elowan (3), Thrynn (3), Veloxi (3), Gazurtoid (2), Uhlek (2).
    pub struct Vessels in "vessel" {
        /// Armor of an alien ship, which is destroyed when that is gone.
        armor: Per<Vessel, u32> = &[
            200, 500, 1000,  100,  50, 50, 50,  300, 400, 500,  200, 100, 500,  500, 800,  1000, 1000,
        ] => range(1, 1e7, "points").source(STARFLIGHT_1);
        /// Shields of an alien ship. They do not recharge.
        shields: Per<Vessel, u32> = &[
            0, 0, 0,  400,  600, 800, 1000,  200, 400, 600,  400, 600, 800,  200, 200,  1000, 1400,
        ] => range(0, 1e7, "points").usual(0, 2000).source(STARFLIGHT_1);
        /// Its lasers; 0 for none.
        laser_class: Per<Vessel, u32> = &[0, 2, 2,  0,  0, 0, 0,  2, 5, 5,  1, 0, 3,  4, 5,  0, 0]
            => class_from_0().source(STARFLIGHT_1);
        /// Its missiles; 0 for none.
        missile_class: Per<Vessel, u32> = &[0, 0, 1,  2,  0, 2, 3,  0, 0, 3,  0, 2, 4,  0, 0,  5, 5]
            => class_from_0().source(STARFLIGHT_1);
        /// Time between its volleys.
        fire_delay: Per<Vessel, u32> = &[7, 7, 7,  7,  5, 5, 5,  5, 5, 5,  5, 5, 5,  4, 4,  3, 3]
            => range(1, 1000, "ticks").source(STARFLIGHT_1);
        /// Fuel in its wreck.
        salvage: Per<Vessel, f64> = &[
            3.0, 1.0, 5.0,  3.0,  3.0, 1.0, 6.0,  4.0, 2.0, 7.0,  4.0, 3.0, 8.0,  10.0, 15.0,  15.0, 25.0,
        ] => range(0, 1e6, "m³").source(STARFLIGHT_1);
    }

    /// Each row runs: Spemin, Mechan, Elowan, Thrynn, Veloxi, Gazurtoid, Uhlek.
    pub struct Tempers in "alien" {
        /// The race fights until the player is this many times as strong as its fleet.
        nerve: Per<Alien, f64> = &[0.8, 1000.0, 1.2, 2.0, 2.0, 4.0, 1000.0] => range(0, 1e6, "times").usual(0.5, 10)
            .source(assumed("Spemin are cowards; Mechans and Uhlek ignore the odds"));
        /// It surrenders when its strength is under this share of the player's; 0 for never.
        surrender_ratio: Per<Alien, f64> = &[0.25, 0.0, 0.1, 0.05, 0.1, 0.0, 0.0] => share().usual(0, 0.5)
            .source(assumed("within the range of Starflight III's races")).except(&["thrynn"], STARFLIGHT_3);
        /// Chance that a fleet outmatched from the start calls for help and attacks, rather than flees.
        help_chance: Per<Alien, f64> = &[0.0, 0.0, 0.1, 0.3, 0.3, 0.5, 0.0] => chance()
            .source(assumed("the prouder the race, the likelier"));
        /// Whether missiles do nothing to the race's ships.
        missile_proof: Per<Alien, bool> = &[false, false, false, false, false, true, false]
            => options().source(STARFLIGHT_1);
        /// Whether the race's warships fire plasma bolts in place of missiles.
        plasma_warships: Per<Alien, bool> = &[false, false, false, false, false, false, true]
            => options().source(STARFLIGHT_1);
    }
}
