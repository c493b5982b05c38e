//! Compiles only while `rps-contract` is free of `std`, whose panic handler would clash with this
//! one.
#![no_std]

pub use rps_contract::execute;

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    loop {}
}
