"""The words with which people record decisions and give reasons, by kind and language.

Phrases are separated by commas and match in any letter case. A space also matches `-` and `_`.
`…` stands for the link, in languages that put it inside the phrase. A vault adds phrases to any
kind under `reasons: wordings:` in its settings.
"""

STATUSES = ("proposed", "accepted", "rejected", "deprecated", "superseded")
SECTIONS = (
    *("status", "rationale", "decision", "solution"),
    *("context", "options", "consequences", "links"),
)

WORDINGS: dict[str, dict[str, str]] = {
    # What a record's status may say.
    "proposed": {
        "en": """proposed, proposal, pending, draft, review, in review, under review, provisional,
            in progress, wip, under discussion, in consideration, under consideration, submitted""",
        "fr": "proposé, proposée, proposition, brouillon, en attente, en cours, en discussion",
        "de": "vorgeschlagen, vorschlag, entwurf, in prüfung, in diskussion, ausstehend",
        "es": "propuesto, propuesta, borrador, pendiente, en revisión",
        "zh": "提议, 已提议, 提案, 草案, 草稿, 待定, 讨论中",
    },
    "accepted": {
        "en": """accepted, approved, done, final, active, implementable, implemented, implementing,
            adopted, decided, agreed, ratified, completed, complete, amended""",
        "fr": """accepté, acceptée, approuvé, approuvée, adopté, adoptée, validé, validée,
            implémenté, décidé""",
        "de": "akzeptiert, angenommen, genehmigt, beschlossen, entschieden, umgesetzt",
        "es": "aceptado, aceptada, aprobado, aprobada, adoptado, adoptada, implementado",
        "zh": "已接受, 接受, 已采纳, 采纳, 已批准, 已通过, 通过, 已实施",
    },
    "rejected": {
        "en": "rejected, withdrawn, declined, abandoned, cancelled, canceled",
        "fr": "rejeté, rejetée, refusé, refusée, retiré, retirée, abandonné, abandonnée",
        "de": "abgelehnt, verworfen, zurückgezogen",
        "es": "rechazado, rechazada, retirado, retirada, descartado, descartada",
        "zh": "已拒绝, 拒绝, 已否决, 否决, 已撤回",
    },
    "deprecated": {
        "en": "deprecated, obsolete, outdated, retired, reverted",
        "fr": "déprécié, dépréciée, obsolète",
        "de": "veraltet, überholt",
        "es": "obsoleto, obsoleta, deprecado, deprecada, en desuso",
        "zh": "已弃用, 弃用, 已废弃, 废弃, 已过时",
    },
    "superseded": {
        "en": "superseded, superceded, superseeded, replaced, obsoleted",
        "fr": "remplacé, remplacée, supplanté, supplantée, supersédé, supercédé",
        "de": "ersetzt, abgelöst",
        "es": "reemplazado, reemplazada, sustituido, sustituida",
        "zh": "已取代, 已被取代, 被取代, 已替代, 已被替代, 被替代, 被 … 取代, 被 … 替代",
    },
    # The headings and labels of a record's parts.
    "status": {
        "en": "status, state, decision status, adr status, current status",
        "fr": "statut, état",
        "de": "status",
        "es": "estado, estatus",
        "zh": "状态, 狀態",
    },
    "rationale": {
        "en": """rationale, motivation, why, reason, reasons, reasoning, justification, because,
            decision drivers, drivers, forces, argument""",
        "fr": "justification, motivation, pourquoi, raison, raisons, facteurs de décision",
        "de": "begründung, motivation, warum, grund, gründe, entscheidungsfaktoren",
        "es": "justificación, motivación, por qué, motivo, motivos, razones",
        "zh": "理由, 原因, 动机, 为什么, 决策驱动因素",
    },
    "decision": {
        "en": "decision, decisions, decision outcome, chosen option",
        "fr": "décision, décisions, option retenue, solution retenue",
        "de": "entscheidung, beschluss, gewählte option",
        "es": "decisión, opción elegida",
        "zh": "决策, 决定, 決策, 决策结果",
    },
    "solution": {
        "en": "solution, proposed solution, proposal, outcome",
        "fr": "solution, proposition",
        "de": "lösung",
        "es": "solución, propuesta",
        "zh": "解决方案",
    },
    "context": {
        "en": """context, context and problem statement, problem, problem statement, background,
            in the context of""",
        "fr": "contexte, contexte et problème, problème, problématique",
        "de": "kontext, kontext und problemstellung, problemstellung, hintergrund, ausgangslage",
        "es": "contexto, problema, antecedentes",
        "zh": "背景, 上下文, 问题",
    },
    "options": {
        "en": """options, option, considered options, alternatives, alternative, pros and cons,
            considered alternatives, rejected ideas, rejected alternatives, non goals""",
        "fr": "options, options envisagées, alternatives",
        "de": "optionen, alternativen, betrachtete optionen",
        "es": "opciones, alternativas",
        "zh": "备选方案, 可选方案, 选项",
    },
    "consequences": {
        "en": "consequences, positive consequences, implications, benefits",
        "fr": "conséquences",
        "de": "konsequenzen, folgen, auswirkungen",
        "es": "consecuencias",
        "zh": "后果, 影响, 结果",
    },
    "links": {
        "en": """links, references, see also, related, table of contents, contents, changelog,
            history, revision history, release history, more information, metadata, copyright""",
        "fr": "liens, références, voir aussi",
        "de": "verweise, referenzen, siehe auch",
        "es": "enlaces, referencias, véase también",
        "zh": "链接, 参考",
    },
    "date": {
        "en": "date, created, creation date, start date, decision date, decided, decided on",
        "fr": "date",
        "de": "datum",
        "es": "fecha",
        "zh": "日期",
    },
    "title": {"en": "title", "fr": "titre", "de": "titel", "es": "título", "zh": "标题"},
    # What stands before a record's number, as in ADR-37.
    "series": {"en": "adr, madr, rfc, rfd, pep, kep, tep, jep, eip, bip"},
    # Cues: phrases that relate a note to the link that follows them.
    "replaces": {
        "en": """supersedes, supercedes, superseeds, superseding, we supersede, replaces, obsoletes,
            deprecates""",
        "fr": "remplace, annule et remplace, supplante",
        "de": "ersetzt, löst … ab",
        "es": "reemplaza, sustituye",
        "zh": "取代, 替代",
    },
    "replaced_by": {
        "en": """superseded by, superceded by, superseeded by, replaced by, obsoleted by,
            deprecated by, deprecated in favor of, deprecated in favour of, deprecate in favor of,
            deprecate in favour of, superseded in part by, superseded partially by""",
        "fr": "remplacé par, remplacée par, supplanté par, supplantée par, supersédé par",
        "de": """ersetzt durch, abgelöst durch, abgelöst von, durch … ersetzt, durch … abgelöst""",
        "es": "reemplazado por, reemplazada por, sustituido por, sustituida por",
        "zh": "被 … 取代, 被 … 替代, 由 … 取代, 由 … 替代",
    },
    "amends": {
        "en": """amends, extends, refines, supplements, clarifies, updates, builds on, builds upon,
            follows from, derived from""",
        "fr": "amende, étend, complète, précise, découle de",
        "de": "ergänzt, erweitert, präzisiert, baut auf … auf",
        "es": "enmienda, amplía, complementa",
        "zh": "修订, 补充",
    },
    "amended_by": {
        "en": """amended by, extended by, refined by, supplemented by, clarified by, updated by,
            evolved by, led to""",
        "fr": "amendé par, amendée par, étendu par, complété par, complétée par, évolué par",
        "de": "ergänzt durch, erweitert durch, durch … ergänzt",
        "es": "enmendado por, enmendada por, ampliado por, ampliada por",
        "zh": "被 … 修订, 被 … 补充",
    },
    "answers": {
        "en": "answers, resolves, settles, closes",
        "fr": "répond à, résout",
        "de": "beantwortet",
        "es": "responde a, resuelve",
        "zh": "回答了, 解决了",
    },
    "answered_by": {
        "en": "answered by, answered in, resolved by, settled by, closed by",
        "fr": "résolu par, résolue par",
        "de": "beantwortet durch, beantwortet in, gelöst durch",
        "es": "resuelto por, resuelta por, respondida en",
        "zh": "由 … 解决",
    },
    "because_of": {
        "en": """because of, due to, owing to, as a result of, as a consequence of, on account of,
            in light of, in the light of, prompted by, motivated by""",
        "fr": """à cause de, à cause du, à cause des, en raison de, en raison du, en raison des,
            du fait de, suite à, suite au, à la suite de, à la suite du, motivé par, motivée par""",
        "de": "wegen, aufgrund, auf grund, infolge, veranlasst durch",
        "es": """debido a, debido al, a causa de, a causa del, a raíz de, a raíz del,
            como resultado de, como resultado del, motivado por, motivada por""",
    },
    "because": {
        "en": "because",
        "fr": "parce que, parce qu', puisque",
        "de": "weil",
        "es": "porque, puesto que, dado que",
        "zh": "因为, 因為, 由于, 由於, 鉴于",
    },
    # Cues that are nouns too, so that as a heading they only name a list.
    "noun": {"en": "updates, answers, supplements", "es": "enmienda", "zh": "修订, 补充, 替代"},
    # Words around a cue that change what it states.
    "negation": {
        "en": "not, n't, n’t, never, no, none, nothing, neither, nor, cannot, rather than, n/a",
        "fr": "ne, pas, jamais, aucun, aucune, non",
        "de": "nicht, nie, kein, keine, keinen",
        "es": "no, nunca, ningún, ninguna",
        "zh": "不是, 并非, 没有, 不会, 并不, 未, 不",
    },
    "hedge": {
        "en": """if, unless, whether, might, may, can, could, would, should,
            maybe, perhaps, possibly, probably, hopefully, suppose, wonder, for example""",
        "fr": "si, s'il, peut, peuvent, pourrait, devrait, serait, probablement",
        "de": "wenn, falls, ob, kann, können, könnte, würde, sollte, vielleicht, eventuell",
        "es": "si, puede, pueden, podría, debería, sería, quizá, quizás, tal vez",
        "zh": "如果, 假如, 可能, 也许, 或许, 是否, 应该, 吗",
    },
    "future": {
        "en": "will, 'll, to be, once",
        "fr": "sera",
        "de": "soll",
        "es": "será",
        "zh": "将",
    },
    "partly": {
        "en": """partly, partially, partial, part, parts, portion, portions, section, sections,
            aspect, aspects, §, option, some, mostly, largely, except, only""",
        "fr": "partiellement, partie, section",
        "de": "teilweise, teil, teile, abschnitt",
        "es": "parcialmente, parte, sección",
        "zh": "部分",
    },
    # A word right after the link that limits a replacement: "supersedes ADR-4 for mobile".
    "limit": {
        "en": "'s, ’s, for, regarding, where, with respect to, with regard to, as far as, §",
        "fr": "pour, concernant",
        "de": "für, bezüglich",
        "es": "para, en cuanto a",
        "zh": "的, 中的",
    },
    # A word right after the link that leaves it whole: "replaces [[Plan]] as of May".
    "onward": {
        "en": "as, from, on, in, after, going forward, today, completely, altogether, for good",
        "fr": "à partir, depuis, dès, comme",
        "de": "ab, seit, als, vollständig",
        "es": "desde, a partir, como, por completo",
    },
    # Words with which a note speaks of itself, as in "this decision has now been".
    "this": {
        "en": "this",
        "fr": "ce, cet, cette, ceci, cela",
        "de": "dies, diese, dieser, dieses",
        "es": "esto, este, esta",
        "zh": "本, 此, 这, 该",
    },
    "itself": {
        "en": """note, notes, page, document, record, decision, proposal, design, plan, approach,
            one, architecture, architectural, update, notice, warning, important, caution""",
        "fr": "note, décision, document, page",
        "de": "notiz, entscheidung, dokument, seite, hinweis",
        "es": "nota, decisión, documento, página",
        "zh": "个, 篇, 文, 档, 笔记, 记录, 决策, 决定, 方案",
    },
    "auxiliary": {
        "en": """is, was, has, have, been, now, since, later, also, hereby, therefore, fully,
            entirely, completely, effectively, formally""",
        "fr": "est, a, été, désormais",
        "de": "ist, wurde, wird, jetzt",
        "es": "es, fue, ha, sido, queda, ahora",
        "zh": "已, 经, 现",
    },
    "pronoun": {"en": "it, that, which", "fr": "il, elle, qui", "de": "sie, es, das", "zh": "它"},
    "pointer": {"en": "see, by", "fr": "voir, par", "de": "siehe", "es": "ver, por", "zh": "见"},
    # Words that may stand between a cue and its link, as in "because of the results in".
    "filler": {
        "en": """the, a, an, our, my, both, earlier, previous, prior, old, older, original, new,
            newer, recent, following, decision, decisions, record, records, proposal, approach,
            plan, note, question, result, results, findings, made, described, recorded, of, in,
            from, and, replaces, supersedes""",
        "fr": "le, la, les, l, de, du, des, d, notre, décision, résultats, précédente",
        "de": "der, die, das, des, dem, den, von, vom, unser, unserer, entscheidung, ergebnisse",
        "es": "el, la, los, las, a, al, de, del, nuestra, nuestro, decisión, resultados",
        "zh": "了",
    },
    "and": {"en": "and", "fr": "et", "de": "und", "es": "y", "zh": "和, 与, 及"},
    # Phrases that mark a sentence as a reason without making an edge: a purpose, or a need.
    "purpose": {
        "en": """since, so that, in order to, to achieve, to avoid, to prevent, to ensure, to allow,
            to enable, to reduce, to keep, therefore, hence, thus, the reason, that is why,
            this is why, which is why, which means, this means, given that, this allows,
            this avoids, this ensures""",
        "fr": "car, afin de, afin d', afin que, pour éviter, pour que, donc, c'est pourquoi",
        "de": "denn, damit, deshalb, daher, deswegen, sodass",
        "es": "ya que, para que, para evitar, con el fin de, por eso, por lo tanto",
        "zh": "为了, 所以, 因此, 以便",
    },
    # How MADR opens an argument about an option, as in "Good, because…".
    "weighing": {
        "en": "good, bad, neutral",
        "fr": "bon, mauvais",
        "de": "gut, schlecht",
        "es": "bueno, malo",
    },
    "need": {
        "en": """need, needs, needed, want, must, requires, required, problem, problems, however,
            currently, difficult, hard, cannot, can't, lack, lacks, risk, cost, costs, slow""",
        "fr": "besoin, doit, doivent, nécessite, problème, problèmes, cependant, risque, coût",
        "de": "brauchen, benötigen, muss, müssen, problem, jedoch, risiko, kosten",
        "es": "necesitamos, necesita, debe, requiere, problema, sin embargo, riesgo, coste",
        "zh": "需要, 必须, 问题, 但是, 风险, 成本",
    },
    # How a question for a reason begins.
    "why": {
        "en": """why, how come, for what reason, what was the reason for, what is the reason for,
            what's the reason for, what is the rationale for, what was the rationale for,
            what is the rationale behind, what was the rationale behind, what led to,
            what led us to, what made us, what motivated, reason for, reasons for, rationale for""",
        "fr": "pourquoi, pour quelle raison, pour quelles raisons",
        "de": "warum, wieso, weshalb, weswegen, aus welchem grund",
        "es": "por qué, por que, por qué razón",
        "zh": "为什么, 为何, 為什麼",
    },
    # What follows that beginning and is no part of the topic.
    "asking": {
        "en": """do, does, did, don't, doesn't, didn't, is, are, was, were, isn't, aren't, have,
            has, we, i, you, they, there, not, choose, chose, pick, use, decide to, decide on,
            go with, opt for""",
        "fr": "est-ce que, est-ce qu', avons nous, a t on, nous, on, avoir, choisi, utilise t on",
        "de": "haben, hat, ist, sind, wurde, wir, ich, nutzen, verwenden, uns für",
        "es": "se, hemos, usamos, elegimos, decidimos, es, son",
        "zh": "我们, 我, 要, 选择, 使用, 用",
    },
}
