pub(super) mod execute;
pub(super) mod guest_gate;
pub(super) mod submit;
