#include "Hero.generated.h"
#include <vector>

DECLARE_DYNAMIC_MULTICAST_DELEGATE_OneParam(FOnDied, AHero*, Hero);

UENUM(BlueprintType)
enum class EStance : uint8 { Calm UMETA(DisplayName = "Calm"), Angry };

/** The character that the player steers. */
UCLASS(Blueprintable)
class GAME_API AHero : public ACharacter, public IDamageable
{
    GENERATED_BODY()
public:
    AHero();

    // Hit points left.
    UPROPERTY(EditAnywhere, meta = (ToolTip = "x)"))
    float Health = 100.f;

    UFUNCTION(BlueprintCallable)
    virtual const AWeapon* Equip(UPARAM(ref) TArray<AWeapon*>& Weapons, int32 Slot = 0) const override;

    FORCEINLINE bool IsAlive() const { return Health > 0; }
    ATTRIBUTE_ACCESSORS(AHero, Health)
};

namespace rules::combat
{
    typedef struct { int low, high; } Range;
    enum Element { FIRE, ICE };
    using Ranges = std::vector<Range>;

    template <typename T>
    LIB_CONSTEXPR auto clamp(T value) -> T { return value; }
}

#define MAX_SLOTS 4

const AWeapon* AHero::Equip(TArray<AWeapon*>& Weapons, int32 Slot) const
{
    Super::Equip(Weapons, Slot);
    for (auto* Weapon : Weapons) Weapon->Holster();
    if (AHero* Other = Cast<AHero>(GetOwner())) Other->Health = rules::combat::clamp(1);
    return Weapons[Slot];
}
