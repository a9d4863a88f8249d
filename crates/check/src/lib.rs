//! Internal to `parentage`: nothing here is a stable interface.
