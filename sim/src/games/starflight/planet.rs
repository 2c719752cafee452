//! Making a planet from its orbit and its star's light.

use super::STARFLIGHT_1;
use super::barter::Economy;
use super::weather::{Climate, Temperature};
use crate::prelude::*;

choice! {
    pub enum Zone { Near = "near", Ecosphere = "ecosphere", Far = "far" }
}

choice! {
    /// What covers most of a planet.
    pub enum Surface { Molten = "molten", Rock = "rock", Liquid = "liquid", Frozen = "frozen", Gas = "gas" }
}

choice! {
    /// The surfaces that a ship can land on.
    pub enum Ground { Molten = "molten", Rock = "rock", Liquid = "liquid", Frozen = "frozen" }
}

choice! {
    pub enum Size { Small = "small", Medium = "medium", Large = "large", Huge = "huge" }
}

choice! {
    /// How thick an atmosphere is.
    pub enum Air {
        None = "none", VeryThin = "very_thin", Thin = "thin", Moderate = "moderate", Thick = "thick",
        VeryThick = "very_thick",
    }
}

choice! {
    /// A planet's grades of temperature, from the coldest.
    pub enum Heat {
        Subarctic = "subarctic", Arctic = "arctic", Temperate = "temperate", Tropical = "tropical",
        Searing = "searing", Inferno = "inferno",
    }
}

choice! {
    /// The age of technology that natives have reached, from the earliest.
    pub enum Tech { Stone = "stone", Metal = "metal", Industrial = "industrial", Space = "space" }
}

impl Surface {
    /// None for a gas giant, on which a ship cannot land.
    pub fn ground(self) -> Option<Ground> {
        Ground::ALL.get(self.index()).copied()
    }
}

impl Heat {
    /// The coarser grade by which the weather picks its storms.
    pub fn temperature(self) -> Temperature {
        match self {
            Self::Subarctic | Self::Arctic => Temperature::Cold,
            Self::Temperate | Self::Tropical => Temperature::Warm,
            Self::Searing | Self::Inferno => Temperature::Hot,
        }
    }
}

parameters! {
    pub struct PlanetRules in "planet" {
        /// How common each surface is, nearer than the ecosphere, in it and beyond it.
        surface_weight: Per<Zone, Per<Surface, f64>> = &[
            // molten, rock, liquid, frozen, gas
            &[56.0, 110.0, 3.0, 2.0, 27.0],
            &[0.0, 100.0, 89.0, 60.0, 123.0],
            &[0.0, 1.0, 0.0, 234.0, 5.0],
        ] => range(0, 1e6, "weight").usual(0, 250).source(STARFLIGHT_1);
        /// How common each size is.
        size_weight: Per<Size, f64> = &[25.0, 35.0, 30.0, 10.0] => range(0, 1e6, "weight")
            .source(assumed("gives Starflight's median of about 0.9 g"));
        /// Radius against Earth's.
        radius: Per<Size, f64> = &[0.6, 0.9, 1.1, 2.0] => range(0, 1000, "times").source(assumed("in step with gravity"));
        /// Typical gravity.
        gravity: Per<Ground, Per<Size, f64>> = &[
            &[0.45, 0.86, 0.97, 3.89],
            &[0.48, 0.88, 1.09, 8.9],
            &[0.48, 0.88, 1.09, 8.9],
            &[0.01, 0.8, 1.01, 7.8],
        ] => range(0, 100, "g").source(design());
        /// Each planet's own factor on that.
        gravity_scatter: Span<f64> = (0.85, 1.15) => range(0, 10, "times").source(assumed("the spread of the design's huge frozen planets"));
        /// The random factor in air = radius² / light × gravity × factor.
        air_scatter: Span<f64> = (0.2, 1.8) => range(0, 100, "times").source(assumed("wide, for all that the formula leaves out"));
        /// From this much on, air is very thin rather than none.
        thinnest_air: f64 = 0.06 => range(0.001, 1000, "").source(assumed("leaves most small planets airless or nearly"));
        /// Each further grade of air is this many times the one before.
        air_step: f64 = 2.6 => range(1.01, 100, "times").source(assumed("puts an Earth at moderate"));
        /// Grades of climate for each g, before the air limits it.
        activity: Per<Ground, f64> = &[1.5, 2.0, 2.6, 3.0] => range(0, 100, "grades").source(assumed("puts an Earth at moderate"));
        /// Grades of heat above subarctic of an airless planet in the middle of the ecosphere.
        base_heat: f64 = 2.4 => range(-100, 100, "grades").source(assumed("makes the ecosphere temperate"));
        /// Grades of heat for each doubling of the light.
        heat_per_light: f64 = 1.2 => range(0, 100, "grades").source(assumed("makes the ecosphere temperate"));
        /// Grades of heat for each grade of air.
        greenhouse: f64 = 0.2 => range(0, 100, "grades").source(assumed("thick air adds one grade"));
        /// Grades of heat that chemistry adds or takes at most.
        heat_scatter: f64 = 0.6 => range(0, 100, "grades").source(assumed("about half a grade"));
        /// Grades of heat between the mean and the equator or the poles.
        heat_reach: Per<Air, f64> = &[2.5, 2.0, 1.4, 1.0, 0.6, 0.3] => range(0, 100, "grades")
            .source(assumed("without air, the design's subarctic to inferno"));
        /// Gases in an atmosphere.
        gases: Span<u32> = (2, 3) => range(0, 10, "gases").source(design());
        /// Chance that one gas is oxygen.
        oxygen_chance: Per<Ground, f64> = &[0.02, 0.45, 0.45, 0.1] => chance().source(assumed("makes one planet in seven a colony"));
        /// Chance of exactly one liquid, on all but molten planets. None and two share the rest.
        one_liquid_chance: f64 = 0.9 => chance().source(design());
        /// Chance that one liquid is water.
        water_chance: f64 = 0.8 => chance().source(assumed("makes one planet in seven a colony"));
        /// The middle of the bell curve of mineral density.
        mineral_median: f64 = 0.25 => share().source(design());
        /// How far the curve reaches to each side, as a share of its middle.
        mineral_reach: f64 = 1.0 => share().source(assumed("down to nothing"));
        /// Factor on mineral density.
        mineral_factor: Per<Ground, f64> = &[4.0, 1.0, 1.0, 2.0] => range(0, 100, "times").source(design());
        /// Factor on the density of life.
        life_factor: Per<Ground, f64> = &[0.125, 1.0, 1.0, 0.5] => share().source(design());
        /// Share of life that is left for each of warmth, oxygen and water that a planet lacks.
        life_tolerance: f64 = 0.3 => share().source(assumed("life is hardier than colonists"));
        /// A density of life this low, or lower, is none.
        least_life: f64 = 0.05 => share().source(design());
        /// Chance of ancient ruins.
        ancient_ruin_chance: f64 = 0.12 => chance().source(assumed("one system in five"));
        /// Chance of recent ruins.
        recent_ruin_chance: f64 = 0.12 => chance().source(assumed("one system in five"));
        /// Chance that a planet with life has sentients.
        native_chance: f64 = 0.45 => chance().source(assumed("a trade centre within three weeks of most homes"));
        /// Chance that they are hostile from the start.
        hostile_chance: f64 = 0.15 => chance().source(assumed("the exception"));
    }
}

/// The sentient people of a planet.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Natives {
    /// Their age, which decides their goods and the force of their attacks.
    pub tech: Tech,
    /// How much their traders barter.
    pub economy: Economy,
    /// Whether they are hostile before the player has done anything.
    pub are_hostile: bool,
}

/// All that the rules know of a planet.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Planet {
    /// Counted from 1, which is nearest to the star.
    pub orbit: u32,
    /// What most of it is covered with.
    pub surface: Surface,
    /// 0 for a gas giant, which has no surface to measure it on.
    pub gravity: f64,
    /// How thick its atmosphere is.
    pub air: Air,
    /// How often its weather is a storm.
    pub climate: Climate,
    /// At the poles and at the equator.
    pub heat: Span<Heat>,
    /// Whether the air holds oxygen, which life and colonies need.
    pub has_oxygen: bool,
    /// Whether one of its liquids is water, which life and colonies need.
    pub has_water: bool,
    /// The density of minerals, from 0 to 1.
    pub minerals: f64,
    /// The density of life, from 0 to 1.
    pub life: f64,
    /// Whether it has ancient ruins, beside which endurium lies.
    pub has_ancient_ruins: bool,
    /// Whether it has recent ruins, which are commonest on low ground.
    pub has_recent_ruins: bool,
    /// Its sentients. Only a planet with life can have any.
    pub natives: Option<Natives>,
    /// Decides its minerals, its species and its wares, whenever they are looked at.
    pub key: Roll,
}

impl Planet {
    /// Whether somewhere on it is temperate or tropical.
    pub fn is_warm(&self) -> bool {
        self.heat.low <= Heat::Tropical && self.heat.high >= Heat::Temperate
    }
}

fn grade<C: Choice>(position: f64) -> C {
    C::ALL[(exact::floor(position) as usize).min(C::ALL.len() - 1)]
}

impl PlanetRules {
    pub fn planet(&self, orbit: u32, zone: Zone, light: f64, dice: &mut Dice) -> Planet {
        let surface =
            dice.weighted(|surface| self.surface_weight[zone][surface]).unwrap_or(Surface::Gas);
        let size = dice.weighted(|size| self.size_weight[size]).unwrap_or_default();
        let mut planet = Planet {
            orbit,
            surface,
            gravity: 0.0,
            air: Air::VeryThick,
            climate: if size >= Size::Large { Climate::VeryViolent } else { Climate::Violent },
            heat: Span { low: Heat::Subarctic, high: Heat::Subarctic },
            has_oxygen: false,
            has_water: false,
            minerals: 0.0,
            life: 0.0,
            has_ancient_ruins: false,
            has_recent_ruins: false,
            natives: None,
            key: dice.roll(),
        };
        if let Some(ground) = surface.ground() {
            self.shape(&mut planet, ground, size, light, dice);
            self.stock(&mut planet, ground, dice);
        }
        planet
    }

    fn shape(&self, planet: &mut Planet, ground: Ground, size: Size, light: f64, dice: &mut Dice) {
        planet.gravity = self.gravity[ground][size] * dice.uniform(self.gravity_scatter);
        let air = self.radius[size] * self.radius[size] / light
            * planet.gravity
            * dice.uniform(self.air_scatter);
        let thresholds =
            std::iter::successors(Some(self.thinnest_air), |last| Some(last * self.air_step));
        planet.air =
            Air::ALL[thresholds.take(Air::ALL.len() - 1).filter(|&least| air >= least).count()];
        let air_grade = planet.air.index() as f64;
        planet.climate = grade((self.activity[ground] * planet.gravity).min(air_grade));
        let chemistry = dice.uniform(Span { low: -self.heat_scatter, high: self.heat_scatter });
        let heat = self.base_heat
            + self.heat_per_light * libm::log2(light)
            + self.greenhouse * air_grade
            + chemistry;
        let reach = self.heat_reach[planet.air];
        planet.heat = Span { low: grade(heat - reach), high: grade(heat + reach) };

        let any_of =
            |count: u32, chance: f64| 1.0 - (0..count).map(|_| 1.0 - chance).product::<f64>();
        let gases = dice.whole(self.gases);
        planet.has_oxygen =
            dice.chance(any_of(gases, self.oxygen_chance[ground])) && planet.air != Air::None;
        let (has_one, else_two) = (dice.chance(self.one_liquid_chance), dice.index(2) as u32);
        let liquids = if has_one { 1 } else { 2 * else_two };
        planet.has_water =
            dice.chance(any_of(liquids, self.water_chance)) && ground != Ground::Molten;
    }

    fn stock(&self, planet: &mut Planet, ground: Ground, dice: &mut Dice) {
        // The mean of three even rolls is a bell curve.
        let bell =
            [(); 3].map(|()| dice.uniform(Span { low: -1.0, high: 1.0 })).iter().sum::<f64>() / 3.0;
        planet.minerals =
            (self.mineral_median * (1.0 + self.mineral_reach * bell) * self.mineral_factor[ground])
                .min(1.0);
        let needs = [planet.is_warm(), planet.has_oxygen, planet.has_water];
        let fitness: f64 =
            needs.map(|is_met| if is_met { 1.0 } else { self.life_tolerance }).iter().product();
        let life = dice.roll().unit() * fitness * self.life_factor[ground];
        planet.life = if life > self.least_life { life } else { 0.0 };
        planet.has_ancient_ruins = dice.chance(self.ancient_ruin_chance);
        planet.has_recent_ruins = dice.chance(self.recent_ruin_chance);
        let natives = Natives {
            tech: dice.any(),
            economy: dice.any(),
            are_hostile: dice.chance(self.hostile_chance),
        };
        planet.natives = (dice.chance(self.native_chance) && planet.life > 0.0).then_some(natives);
    }
}

impl std::fmt::Display for Planet {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        if self.surface == Surface::Gas {
            return write!(out, "a gas giant");
        }
        let Self { surface, gravity, air, climate, heat, .. } = self;
        write!(
            out,
            "a {surface} planet of {gravity:.1} g, {} to {}, air {air}, weather {climate}",
            heat.low, heat.high
        )?;
        write!(out, ", minerals {:.0}%, life {:.0}%", 100.0 * self.minerals, 100.0 * self.life)?;
        let features = [
            (self.has_oxygen, "oxygen"),
            (self.has_water, "water"),
            (self.has_ancient_ruins, "ancient ruins"),
            (self.has_recent_ruins, "recent ruins"),
        ];
        features
            .iter()
            .filter(|(is_there, _)| *is_there)
            .try_for_each(|(_, name)| write!(out, ", {name}"))?;
        self.natives.map_or(Ok(()), |natives| write!(out, ", {} age natives", natives.tech))
    }
}
