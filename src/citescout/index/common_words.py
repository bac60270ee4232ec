"""The words by which a language is recognised."""

ENGLISH_WORDS = frozenset(
    """a about after an and any are as at be been before between but by can could did do does for
    from had has have how i if in into is it its many mean much my not of on or our should than that
    the their there these they this to was we were what when where which who whose why will with
    would you your""".split()  # noqa: SIM905
)

_TELLING = {
    "german": """wer wen wem wessen wie wo wann warum wieso weshalb welche welcher welches welchen
        welchem wofür wozu womit wodurch woher wohin worauf woraus worin wovon wobei viele gibt ist
        sind wird werden wurde wurden kann muss ich und nicht ein eine einer einen einem für auf
        nach bei oder sich auch zum zur vom haben hatte dem den der das""",
    "french": """quel quelle quels quelles quand pourquoi combien où qui que qu quoi lequel laquelle
        sont une dans avec sur je nous vous peut puis faut être été était cette ces les pas""",
    "spanish": """qué cuál cuáles quién quiénes cómo cuándo dónde cuánto cuánta cuántos cuántas cual
        quien cuando donde cuantos como que una por está están fue fueron puedo puede tiene hay
        los las""",
    "portuguese": """qual quais quem quando onde quanto quanta quantos quantas como que não são uma
        foi posso pode está é você pelo pela""",
    "italian": """quale quali qual quando quanto quanta quanti quante perché cosa che sono della
        delle degli gli nel nella una posso può è""",
    "dutch": """wat wie waar wanneer waarom welke welk hoe hoeveel het een niet zijn wordt worden
        werd voor ik naar deze""",
    "swedish": "vad vem när varför vilken vilket vilka hur och att är inte jag för på ett",
    "danish": "hvad hvem hvor hvornår hvorfor hvilken hvilke hvordan og ikke jeg på af til",
    "norwegian": "hva hvem hvor når hvorfor hvilken hvilke hvordan og ikke jeg på til",
    "finnish": """mikä mitä mitkä kuka missä milloin miksi miten kuinka montako onko voiko ovat oli
        että tai kanssa""",
    "hungarian": "hol mikor miért hogyan melyik milyen mennyi hány és egy hogy nem vagy",
    "romanian": """cine când unde cum cât câte câți câţi cărui și şi este sunt fost în pentru să
        sau unui unei""",
    "turkish": """nedir neden nasıl nerede nereye neresidir hangi hangisidir kaç kaçtır kimdir kimin
        neyi neye neydi kadar zaman bir için ile mı mü veya olarak olan değil daha""",
    "polish": """jak jaki jaka jakie kto gdzie kiedy dlaczego ile czy który która które jest są się
        nie dla oraz przez""",
    "czech": "jak jaký jaká jaké kdo kde kdy proč kolik který která které jsou není nebo byl že",
    "indonesian": """apa apakah siapa kapan mengapa bagaimana berapa mana yang untuk adalah dengan
        tidak dari pada saya""",
    "vietnamese": "gì nào đâu bao nhiêu là của và có không được những các trong một đã với khi",
    "russian": """каков какова каково каковы какой какая какое какие каком какого каких каким какую
        сколько почему кем кому это является""",
    "greek": """τι ποιος ποια ποιο ποιοι ποιες ποιον πού πότε πώς γιατί πόσο πόσα πόσοι πόσες ο η το
        οι τα του της των τον την και να σε στο στη στην στον με για από που είναι ήταν ένα μια""",
    "arabic": """ما ماذا من متى أين كيف كم لماذا هل أي في على إلى عن مع هو هي التي الذي أن كان كانت
        هذا هذه أو""",
    "hindi": """क्या कौन कब कहाँ कहां कैसे क्यों कितना कितने कितनी किस किसने का के की को में से पर ने है हैं
        था थी थे और एक लिए""",
}
TELLING_WORDS = {language: frozenset(words.split()) for language, words in _TELLING.items()}
"""Each language's question words and commonest words, less those that English text also uses."""
