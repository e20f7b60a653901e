#include "Lighting.cginc"
#pragma kernel Blur

cbuffer Frame : register(b0) { float4 Tint; };

struct Pixel { float2 uv : TEXCOORD0; };

// Darkens the edge of the screen.
float4 Vignette(Pixel input) : SV_Target { return Tint * Falloff(input.uv); }

[numthreads(8, 8, 1)]
void Blur(uint3 id : SV_DispatchThreadID) {}
