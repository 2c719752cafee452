//! One thread's Luau virtual machine, with a script loaded and its globals frozen.

use std::cell::{Cell, RefCell};
use std::path::Path;
use std::rc::Rc;
use std::sync::LazyLock;

use mlua::chunk::{ChunkMode, Compiler};
use mlua::{Function, Lua, LuaOptions, LuaString, StdLib, Table, Value};
use serde_json::json;
use starbalance_sim::dice::rare::{self, Site};
use starbalance_sim::prelude::{Dice, Stream};
use starbalance_sim::trace::Event;
use starbalance_sim::{Schema, caller, names};

use super::loops::{IN_ORDER, in_fixed_order};
use super::upvalues;
use super::watchdog::{Watchdog, current_line};
use crate::declared::{Declared, Reported, logged, measured, setting};

pub const MAX_MEMORY_BYTES: usize = 256 << 20;
/// The memory that a machine for many runs has, beyond twice that of the script's own tables.
const SHARED_MEMORY_BYTES: usize = 64 << 20;
const BATCH_SEEDS: u64 = 256;
/// How Luau's messages name the script.
pub const CHUNK: &str = "script";
/// The dice hand a script this many draws at a time, since a call into Rust costs as much as they all.
const BLOCK_DRAWS: usize = 32;
const MOST_EVENTS: usize = 100_000;

/// The sandbox's own Luau code, in order. Each part adds to the `host` table what the later ones need.
static OWN_CODE: LazyLock<[Vec<u8>; 5]> = LazyLock::new(|| {
    [
        include_str!("luau/errors.luau"),
        include_str!("luau/order.luau"),
        include_str!("luau/dice.luau"),
        include_str!("luau/library.luau"),
        include_str!("luau/sandbox.luau"),
    ]
    .map(|text| bytecode(text).expect("our own code compiles"))
});

pub fn compile(script: &str) -> mlua::Result<Vec<u8>> {
    // A syntax error must speak of the text as the user wrote it.
    bytecode(script)?;
    bytecode(&in_fixed_order(script)?)
}

fn bytecode(text: &str) -> mlua::Result<Vec<u8>> {
    // Luau compiles calls of these straight to its built-in versions. That would bypass our
    // `setmetatable`, which refuses weak tables, and our `lerp`, which is the same on every CPU.
    let replaced = ["setmetatable", "math.lerp", "vector.lerp"];
    Compiler::new().set_optimization_level(2).set_disabled_builtins(replaced).compile(text)
}

pub struct Machine {
    pub schema: Schema,
    pub play_line: usize,
    watchdog: Watchdog,
    seed: Rc<Cell<u64>>,
    events: Rc<RefCell<Vec<Event>>>,
    metric_names: Vec<LuaString>,
    make_parameters: Function,
    set_rare_limit: Function,
    /// What [`Self::set_up`] was given last, with the table that `play` gets for it.
    setting: Option<(Vec<f64>, Table)>,
    rare_limit: f64,
    run: Function,
    lua: Lua,
}

/// A declaration's fields are numbers, words and short lists of them.
fn to_json(value: &Value, depth: u32) -> mlua::Result<serde_json::Value> {
    let inner = |value: mlua::Result<Value>| to_json(&value?, depth + 1);
    Ok(match value {
        Value::Nil if depth == 0 => json!({}),
        Value::Boolean(flag) => json!(flag),
        Value::Integer(whole) => json!(whole),
        Value::Number(number) if number.is_finite() => json!(number),
        Value::String(text) => json!(text.to_string_lossy()),
        Value::Table(list) if depth == 1 => {
            list.sequence_values().map(inner).collect::<mlua::Result<_>>()?
        }
        Value::Table(fields) if depth == 0 => {
            let field = |pair: mlua::Result<(String, Value)>| {
                pair.and_then(|(name, value)| Ok((name, inner(Ok(value))?)))
            };
            serde_json::Value::Object(fields.pairs().map(field).collect::<mlua::Result<_>>()?)
        }
        _ => {
            return Err(mlua::Error::runtime(
                "a declaration holds only finite numbers, words, true or false, and lists.",
            ));
        }
    })
}

fn declare(
    declared: &mut Declared,
    (kind, name, fields): (String, String, Value),
) -> mlua::Result<()> {
    let fields = to_json(&fields, 0)?;
    match (kind.as_str(), name.contains('.')) {
        ("about", _) => {
            declared.about(&name);
            Ok(())
        }
        ("input", true) => {
            Err(format!("an input's name has no dot. Make `{name}` a constant, or rename it."))
        }
        ("constant", false) => Err(format!(
            "a constant's name has its system and a dot in front, as in `game.{name}`."
        )),
        ("metric", _) => declared.metric(&name, &fields),
        _ => declared.parameter(&name, &fields),
    }
    .map_err(mlua::Error::runtime)
}

/// A buffer, and a function that fills it with one block of the stream's draws for the seed at hand.
fn open_stream(
    lua: &Lua,
    name: &str,
    seed: Rc<Cell<u64>>,
) -> mlua::Result<(mlua::Buffer, Function)> {
    let (stream, buffer) = (
        Stream::named(&format!("script{name}@")),
        lua.create_buffer_with_capacity(8 * BLOCK_DRAWS)?,
    );
    let filled = buffer.clone();
    let fill = lua.create_function(move |_, block: u32| {
        let mut dice = Dice::new(seed.get(), stream.of(block.into()));
        let draws: [[u8; 8]; BLOCK_DRAWS] =
            std::array::from_fn(|_| dice.roll().unit().to_le_bytes());
        filled.write_bytes(0, draws.as_flattened());
        Ok(())
    })?;
    Ok((buffer, fill))
}

fn site(lua: &Lua) -> Site {
    Site { file: None, line: current_line(lua).unwrap_or(0) as u32 }
}

impl Machine {
    /// Starts a machine and runs the script's declarations in it. `path` names the script in messages.
    pub fn start(bytecode: &[u8], path: &str) -> mlua::Result<Self> {
        let name = Path::new(path).file_name().unwrap_or_default().to_string_lossy();
        let declared = Declared::new(&name, "a script", BATCH_SEEDS);
        let libraries = StdLib::TABLE
            | StdLib::STRING
            | StdLib::MATH
            | StdLib::BIT
            | StdLib::UTF8
            | StdLib::BUFFER
            | StdLib::VECTOR
            | StdLib::DEBUG;
        let lua = Lua::new_with(libraries, LuaOptions::new())?;
        lua.set_memory_limit(MAX_MEMORY_BYTES)?;
        let watchdog = Watchdog::over(&lua).map_err(mlua::Error::external)?;
        let (seed, events, declared) = (
            Rc::<Cell<u64>>::default(),
            Rc::<RefCell<Vec<Event>>>::default(),
            Rc::new(RefCell::new(Some(declared))),
        );

        let host = lua.create_table()?;
        let [get_upvalue, set_upvalue] = upvalues::getter_and_setter(&lua)?;
        let (own_seed, own_events, own_declared) =
            (Rc::clone(&seed), Rc::clone(&events), Rc::clone(&declared));
        let record = move |_: &Lua, text: LuaString| {
            let mut events = own_events.borrow_mut();
            if events.len() < MOST_EVENTS {
                events.push(logged(&text.to_string_lossy()));
            }
            Ok(())
        };
        let guess = |_: &Lua, (typed, known): (String, Vec<String>)| {
            Ok(names::guess(&typed, known.iter().map(String::as_str)))
        };
        let freeze = |_: &Lua, table: Table| {
            table.set_readonly(true);
            Ok(table.metatable())
        };
        let declare = move |_: &Lua, given| {
            own_declared.borrow_mut().as_mut().map_or(Ok(()), |declared| declare(declared, given))
        };
        let rare_chance =
            |lua: &Lua, (chance, rolled)| Ok(rare::chance(chance, rolled, || site(lua)));
        let rare_option = |lua: &Lua, (mut weights, picked): (Vec<f64>, usize)| {
            Ok(1 + rare::option(&mut weights, picked - 1, || site(lua)))
        };
        let path = path.to_owned();
        let note_certain = move |lua: &Lua, chance: f64| {
            caller::note(format!("{path}:{}", site(lua).line), || {
                format!(
                    "a chance of {chance} is certain, since chances go from 0 to 1. If it is a percentage, divide it by 100."
                )
            });
            Ok(())
        };
        for (name, function) in [
            ("note_certain", lua.create_function(note_certain)?),
            ("rare_chance", lua.create_function(rare_chance)?),
            ("rare_option", lua.create_function(rare_option)?),
            ("get_upvalue", get_upvalue),
            ("set_upvalue", set_upvalue),
            ("record", lua.create_function(record)?),
            ("guess", lua.create_function(guess)?),
            ("freeze", lua.create_function(freeze)?),
            ("declare", lua.create_function(declare)?),
            (
                "open_stream",
                lua.create_function(move |lua, name: String| {
                    open_stream(lua, &name, Rc::clone(&own_seed))
                })?,
            ),
        ] {
            host.set(name, function)?;
        }
        host.set("block_bytes", 8 * BLOCK_DRAWS)?;
        host.set("in_order", IN_ORDER)?;
        // This lets Luau call its own library directly.
        lua.globals().set_safeenv(true);
        let load = |name: &str, bytecode| {
            lua.load(bytecode).set_name(format!("={name}")).set_mode(ChunkMode::Binary)
        };
        let [parts @ .., sandbox] = &*OWN_CODE;
        parts.iter().try_for_each(|part| load("starbalance", &part[..]).call::<()>(&host))?;
        let sandbox: Table = load("starbalance", &sandbox[..]).call(&host)?;

        let globals: Table = sandbox.get("globals")?;
        globals.set_safeenv(true);
        // Luau looks names up in the machine's globals as it loads, whatever a chunk's environment.
        lua.set_globals(globals)?;
        watchdog.during(|| load(CHUNK, bytecode).exec())?;
        let play_line =
            watchdog.during(|| sandbox.get::<Function>("seal")?.call::<i64>(()))?.max(0) as usize;
        let schema =
            declared.take().expect("only this takes it").finish().map_err(mlua::Error::runtime)?;
        Ok(Self {
            metric_names: schema
                .metrics
                .iter()
                .map(|metric| lua.create_string(&metric.name))
                .collect::<mlua::Result<_>>()?,
            make_parameters: sandbox.get("parameters")?,
            set_rare_limit: host.get("set_rare_limit")?,
            setting: None,
            rare_limit: 0.0,
            run: sandbox.get("run")?,
            schema,
            play_line,
            watchdog,
            seed,
            events,
            lua,
        })
    }

    /// Lowers the memory limit for a machine that will play many runs and collect their garbage. A run
    /// that fits under this limit is then sure to fit in a new machine too.
    pub fn for_many_runs(self) -> mlua::Result<Box<Self>> {
        let bytes = SHARED_MEMORY_BYTES + 2 * self.lua.used_memory();
        self.lua.set_memory_limit(bytes.min(MAX_MEMORY_BYTES))?;
        Ok(self.into())
    }

    /// Gets ready for runs with these values, under the thread's present sampling of rare outcomes.
    pub fn set_up(&mut self, values: &[f64]) -> mlua::Result<()> {
        if self.setting.as_ref().is_none_or(|(own, _)| own != values) {
            self.setting = Some((values.to_vec(), self.parameters(values)?));
        }
        if self.rare_limit != rare::limit() {
            self.rare_limit = rare::limit();
            self.set_rare_limit.call::<()>(self.rare_limit)?;
        }
        Ok(())
    }

    fn parameters(&self, values: &[f64]) -> mlua::Result<Table> {
        let flat = self.lua.create_table()?;
        for (name, value) in setting(&self.schema, values) {
            match value {
                serde_json::Value::Bool(flag) => flat.set(name, flag),
                serde_json::Value::String(word) => flat.set(name, word),
                number => flat.set(name, number.as_f64()),
            }?;
        }
        self.make_parameters.call(flat)
    }

    /// Fills `row` with the metrics of one run.
    pub fn play(&self, seed: u64, keeps_events: bool, row: &mut [f64]) -> mlua::Result<()> {
        let parameters = self.setting.as_ref().map(|(_, table)| table);
        self.seed.set(seed);
        let Value::Table(outcome) =
            self.watchdog.during(|| self.run.call((parameters, keeps_events)))?
        else {
            return Err(mlua::Error::runtime(
                "`play` must end by returning a table of its metrics.",
            ));
        };
        let mut given = 0;
        let mut fault = None;
        for ((metric, name), cell) in self.schema.metrics.iter().zip(&self.metric_names).zip(row) {
            let reported = match outcome.raw_get(name)? {
                Value::Nil => Reported::Nothing,
                Value::Boolean(flag) => Reported::Flag(flag),
                Value::Integer(whole) => Reported::Number(whole as f64),
                Value::Number(number) => Reported::Number(number),
                _ => Reported::Other,
            };
            given += usize::from(!matches!(reported, Reported::Nothing));
            match measured(metric, reported) {
                Ok(value) => *cell = value,
                Err(why) => fault = fault.or(Some(why)),
            }
        }
        // An undeclared name is reported in place of a missing metric, because a misspelling is the
        // likely cause of both.
        let mut keys = 0;
        outcome.for_each(|_: bool, _: bool| {
            keys += 1;
            Ok(())
        })?;
        if keys > given {
            let names = outcome.pairs::<Value, Value>().flatten().map(|(key, _)| {
                key.as_string()
                    .map_or_else(|| format!("a {}", key.type_name()), LuaString::to_string_lossy)
            });
            let stray = names
                .filter(|name| self.schema.metrics.iter().all(|metric| metric.name != *name))
                .min()
                .unwrap_or_default();
            let known = self.schema.metrics.iter().map(|metric| metric.name.as_str());
            let guess = names::guess(&stray, known);
            fault = Some(format!(
                "`play` returns `{stray}`, which is not declared as a metric.{guess}"
            ));
        }
        fault.map_or(Ok(()), |why| Err(mlua::Error::runtime(why)))
    }

    pub fn take_events(&self) -> Vec<Event> {
        self.events.take()
    }
}
