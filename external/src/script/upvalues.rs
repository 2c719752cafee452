//! Reading and restoring the locals that a script's functions share, which mlua has no call for.

use std::ffi::c_int;

use mlua::{Function, Lua, ffi};

/// `(function, index) -> true, value`, or nothing past its last.
unsafe extern "C-unwind" fn get(state: *mut ffi::lua_State) -> c_int {
    // SAFETY: the arguments are checked, and a C function has room for 20 more values on its stack.
    unsafe {
        ffi::luaL_checktype(state, 1, ffi::LUA_TFUNCTION);
        let index = ffi::luaL_checkinteger(state, 2) as c_int;
        ffi::lua_pushboolean(state, 1);
        if ffi::lua_getupvalue(state, 1, index).is_null() { 0 } else { 2 }
    }
}

/// `(function, index, value)`. The host gives back only values that it read from the same place.
unsafe extern "C-unwind" fn set(state: *mut ffi::lua_State) -> c_int {
    // SAFETY: the arguments are checked, and the value is on top of the stack.
    unsafe {
        ffi::luaL_checktype(state, 1, ffi::LUA_TFUNCTION);
        let index = ffi::luaL_checkinteger(state, 2) as c_int;
        ffi::lua_settop(state, 3);
        ffi::lua_setupvalue(state, 1, index);
    }
    0
}

/// For the host alone: a script must never get hold of these.
pub fn getter_and_setter(lua: &Lua) -> mlua::Result<[Function; 2]> {
    // SAFETY: both keep to Lua's protocol for C functions.
    unsafe { Ok([lua.create_c_function(get)?, lua.create_c_function(set)?]) }
}
