//! The same last digit on every system.
//!
//! Luau calls the C library for `^`, `math.log` and their like: as it compiles, as it interprets,
//! and from machine code. Each system has its own library, and Luau has no setting for another. So
//! these functions are defined here, on the portable `libm`, and the linker takes them first.

macro_rules! portable {
    ($($name:ident($($argument:ident),+))+) => {$(
        // SAFETY: it has the signature and the meaning of the C function that it stands in for.
        #[unsafe(no_mangle)]
        extern "C" fn $name($($argument: f64),+) -> f64 {
            libm::$name($($argument),+)
        }

        // In a shared library, as for Python, the system's would otherwise win when it is loaded.
        #[cfg(all(unix, not(target_vendor = "apple")))]
        std::arch::global_asm!(concat!(".hidden ", stringify!($name)));
    )+};
}

portable! {
    pow(base, power) exp(x) log(x) log2(x) log10(x)
    sin(x) cos(x) tan(x) asin(x) acos(x) atan(x) atan2(y, x) sinh(x) cosh(x) tanh(x)
}
