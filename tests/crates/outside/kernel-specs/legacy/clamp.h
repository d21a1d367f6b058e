#pragma once

inline uint clamp_byte(uint value) { return value > 255 ? 255 : value; }
