//! What the device is: its name, identity and attributes.
