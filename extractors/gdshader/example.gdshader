shader_type canvas_item;
#include "res://shaders/noise.gdshaderinc"

// How far the card has burnt.
uniform float progress : hint_range(0.0, 1.0) = 0.0;

float edge(vec2 at) { return noise(at) - progress; }

void fragment() { COLOR.a *= step(0.0, edge(UV)); }
