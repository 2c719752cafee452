//! Correctly rounded maths functions, so that a script gives the same last digit on every system.

macro_rules! portable {
    ($($name:ident = $own:ident($($argument:ident),+);)+) => {$(
        // SAFETY: it has the signature and the meaning of the C function that it stands in for.
        #[unsafe(no_mangle)]
        extern "C" fn $name($($argument: f64),+) -> f64 {
            pxfm::$own($($argument),+)
        }

        // In a shared library, as for Python, the system's would otherwise win when it is loaded.
        #[cfg(all(unix, not(target_vendor = "apple")))]
        std::arch::global_asm!(concat!(".hidden ", stringify!($name)));
    )+};
}

portable! {
    pow = f_pow(base, power);
    exp = f_exp(x);
    log = f_log(x);
    log2 = f_log2(x);
    log10 = f_log10(x);
    sin = f_sin(x);
    cos = f_cos(x);
    tan = f_tan(x);
    asin = f_asin(x);
    acos = f_acos(x);
    atan = f_atan(x);
    atan2 = f_atan2(y, x);
    sinh = f_sinh(x);
    cosh = f_cosh(x);
    tanh = f_tanh(x);
}
