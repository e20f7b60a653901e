#version 330 core
layout(location = 0) in vec2 uv;
uniform Lights { vec3 sun; } lights;
uniform float strength;

// Darkens the edge of the screen.
float vignette(vec2 at) { return strength * length(at); }

void main() { gl_FragColor = vec4(vignette(uv)); }
