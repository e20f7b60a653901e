Shader "Cards/Foil"
{
    Properties
    {
        [HDR] _Tint ("Foil colour", Color) = (1, 1, 1, 1)
        _Shine ("Shine", Range(0, 1)) = 0.5
    }
    SubShader
    {
        Pass
        {
            CGPROGRAM
            #pragma fragment frag
            #include "UnityCG.cginc"
            struct v2f { float2 uv : TEXCOORD0; UNITY_FOG_COORDS(1) };
            fixed4 frag(v2f i) : SV_Target { return _Tint * i.uv.x; }
            ENDCG
        }
    }
}
