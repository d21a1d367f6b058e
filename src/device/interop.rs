//! Devices and buffers on a program's own handles.
