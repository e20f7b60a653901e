shader_type canvas_item;

// How far the flames have crept up, from 0 to 1.
uniform float progress : hint_range(0.0, 1.0) = 0.0;

void fragment() {
	COLOR.rgb = mix(COLOR.rgb, vec3(1.0, 0.4, 0.1), step(1.0 - UV.y, progress));
}
