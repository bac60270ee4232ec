"""The words by which a language is recognised."""

ENGLISH_WORDS = frozenset(
    """a about after an and any are as at be been before between but by can could did do does for
    from had has have how i if in into is it its many mean much my not of on or our should than that
    the their there these they this to was we were what when where which who whose why will with
    would you your""".split()  # noqa: SIM905
)

_TELLING = {
    "german": """wer wem wessen wie wann warum wieso weshalb welche welcher welches welchen welchem
        wofür wozu womit wodurch woher wohin worauf woraus worin wovon wobei viele gibt sind wird
        werden wurde wurden kann ich und nicht eine einer einen einem für auf nach bei oder sich
        auch zum zur vom haben hatte darf soll mein meine bedeutet""",
    "french": """quel quelle quels quelles quand pourquoi combien où qui que quoi lequel laquelle
        sont une dans avec je nous vous puis faut être été était cette faire existe peux dois
        sans""",
    "spanish": """qué cuál cuáles quién quiénes cómo cuándo dónde cuánto cuánta cuántos cuántas cual
        quien cuando donde cuantos que está están fue fueron puedo puede tiene debo hacer""",
    "portuguese": """quais quem quando onde quanto quanta quantos quantas que não uma foi posso está
        é você pelo devo fazer minha""",
    "italian": """quale quali quando quanto quanta quanti quante perché che sono della delle degli
        nel nella posso può è devo essere dov fare questo""",
    "dutch": """wie waar wanneer waarom welke welk hoeveel het een niet zijn wordt worden werd voor
        naar deze moet heeft""",
    "swedish": "vem när varför vilken vilket vilka och är inte för på",
    "danish": "hvad hvem hvor hvornår hvorfor hvilken hvilke hvordan ikke på",
    "norwegian": "hva hvem hvor når hvorfor hvilken hvilke hvordan ikke jeg på",
    "finnish": """mikä mitä mitkä kuka missä milloin miksi miten kuinka montako onko voiko ovat että
        kanssa""",
    "hungarian": "mikor miért hogyan melyik milyen mennyi hány és egy hogy vagy",
    "romanian": """când unde cât câte câți câţi cărui și şi este fost în pentru să sau unui unei""",
    "turkish": """nedir neden nasıl nerede nereye neresidir hangi hangisidir kaç kaçtır kimdir kimin
        neyi neye neydi kadar zaman için mı mü veya olarak olan değil daha miyim mıyım midir
        mıdır""",
    "polish": """jaki jaka jakie kto gdzie kiedy dlaczego czy który która które są się dla oraz
        przez mogę można oznacza""",
    "czech": "jaký jaká jaké kdo kdy proč kolik který která které jsou není nebo byl že",
    "indonesian": """apakah siapa kapan mengapa bagaimana berapa untuk adalah dengan tidak pada
        saya""",
    "vietnamese": "gì nào đâu nhiêu là của và có không được những các trong một đã với khi",
    "russian": """каков какова каково каковы какой какая какое какие каком какого каких каким какую
        сколько почему кем кому это является""",
    "greek": """τι ποιος ποια ποιο ποιοι ποιες ποιον πού πότε πώς γιατί πόσο πόσα πόσοι πόσες ο η το
        οι τα του της των τον την και να σε στο στη στην στον με για από που είναι ήταν ένα μια""",
    "arabic": """ما ماذا من متى أين كيف كم لماذا هل أي في على إلى عن مع هو هي التي الذي أن كان كانت
        هذا هذه أو""",
    "hindi": """क्या कौन कब कहाँ कहां कैसे क्यों कितना कितने कितनी किस किसने का के की को में से पर
        ने है हैं था थी थे और एक लिए""",
}
TELLING_WORDS = {language: frozenset(words.split()) for language, words in _TELLING.items()}
"""Each language's question words and common words that English text has no use for."""

_AMBIGUOUS = {
    "german": "was ist wo wen der den dem das ein muss die mit im um zu hat war",
    "french": """comment un il le la les mon ma mes au aux du des est et ou ne ce sur pas ces qu
        peut""",
    "spanish": "el la un se es en del al mi su hay como una por con lo",
    "portuguese": "o os um em na da ao meu são como qual pode pela eu",
    "italian": "come il la un di del si mio mia chi una cosa gli qual lo ho",
    "dutch": "wat hoe ik kan er op te mijn",
    "swedish": "vad hur att ett jag kan som det",
    "danish": "og af til jeg kan er det",
    "norwegian": "og til kan er det",
    "finnish": "tai oli ja ei",
    "hungarian": "hol nem az ki",
    "romanian": "cum cine sunt ce cu",
    "turkish": "bir ile ne kim bu ve mi",
    "polish": "co jak ile jest nie na od",
    "czech": "co jak kde je se na",
    "indonesian": "apa mana yang dari di ini",
    "vietnamese": "bao",
}
AMBIGUOUS_WORDS = {name: frozenset(_AMBIGUOUS.get(name, "").split()) for name in _TELLING}
"""Its common words that English has too, if only as names: `jest`, `kde`, `ist`. It takes two."""
