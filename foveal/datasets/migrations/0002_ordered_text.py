import foveal.datasets.models.fields
import foveal.platform.json_fields
from django.db import migrations


class Migration(migrations.Migration):

    dependencies = [
        ('datasets', '0001_initial'),
    ]

    operations = [
        migrations.AlterField(
            model_name='image',
            name='path',
            field=foveal.datasets.models.fields.PathField(help_text='Where the file was in the dataset, without its extension.'),
        ),
        migrations.AlterField(
            model_name='import',
            name='summary',
            field=foveal.platform.json_fields.OrderedJSONField(help_text='What was added or, until confirmed, what would be.', null=True),
        ),
    ]
