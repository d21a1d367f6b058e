//! What the GPU back ends share.
